CREATE TABLE products (
    id integer PRIMARY KEY,
    name text NOT NULL,
    kind text NOT NULL,
    price numeric(8, 2) NOT NULL,
    discontinued boolean NOT NULL DEFAULT false
);
CREATE TABLE orders (id integer PRIMARY KEY, status text NOT NULL, placed date NOT NULL);
CREATE TABLE order_lines (
    order_id integer NOT NULL REFERENCES orders,
    product_id integer NOT NULL REFERENCES products,
    quantity integer NOT NULL
);

INSERT INTO products VALUES
    (1, 'Green tea', 'tea', 4.00, false),
    (2, 'Black tea', 'tea', 3.50, false),
    (3, 'Smoked tea', 'tea', 6.00, true),
    (4, 'Teapot', 'ware', 24.00, false),
    (5, 'Mug', 'ware', 8.00, false);
INSERT INTO orders VALUES
    (1, 'shipped', '2024-11-03'),
    (2, 'cancelled', '2024-12-30'),
    (3, 'shipped', '2025-01-14'),
    (4, 'cancelled', '2025-02-02');
INSERT INTO order_lines VALUES (1, 1, 3), (1, 4, 1), (2, 2, 2), (2, 5, 2), (3, 1, 1), (3, 5, 4), (4, 4, 2);
