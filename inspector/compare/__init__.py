"""Many runs on the tasks that they share: rates, intervals, paired tests and where trials part."""
