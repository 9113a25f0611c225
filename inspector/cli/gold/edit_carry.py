"""`m3inspect edit --carry`."""

from inspector.cli.options import serving
from inspector.cli.output import note
from inspector.core.trajectory import Key
from inspector.execute.servers.config_file import load_servers
from inspector.formats.run import Run
from inspector.gold.carrying.carry import CarriedEdit, Carry
from inspector.workspace.workspace import Workspace


def carried_through(workspace: Workspace, gold: Run, key: Key, may_rerun: bool, yes: bool) -> CarriedEdit:
    """Reruns the later calls where servers are set up, with consent. Else it only puts in new values."""
    carry = Carry(gold, key)

    async def rerun() -> None:
        from inspector.execute.replay import step_runner

        async with step_runner(
            settings, workspace.roots, carry.task, serving.call_confirmer(yes)
        ) as run_step:
            if run_step:
                await carry.rerun(run_step)

    if may_rerun and carry.needs_servers:
        if load_servers(workspace.settings).usable:
            settings = serving.with_consent(workspace.settings, yes)
            serving.run_interruptibly(rerun())
        else:
            note("No call is run again, because the settings name no server.")
    return carry.finish()
