-- Made-up products, stock and rates; the cities are real. Barcodes are in the range for use within a shop.
CREATE TABLE products (barcode TEXT, name TEXT, price REAL, grams INTEGER, kcal_per_100g INTEGER, allergens TEXT);
INSERT INTO products VALUES
  ('2000000000015', 'Rolled oats', 2.40, 500, 372, 'gluten'),
  ('2000000000022', 'Green tea', 3.15, 80, 1, ''),
  ('2000000000039', 'Basmati rice', 1.85, 1000, 351, ''),
  ('2000000000046', 'Dark chocolate', 2.75, 100, 580, 'milk, soy'),
  ('2000000000053', 'Roasted almonds', 4.20, 200, 610, 'nuts'),
  ('2000000000060', 'Dried mango', 3.60, 150, 320, ''),
  ('2000000000077', 'Wildflower honey', 5.90, 350, 304, ''),
  ('2000000000084', 'Ground coffee', 6.45, 250, 2, '');
CREATE TABLE stock (bin TEXT, part TEXT, quantity INTEGER, minimum INTEGER);
INSERT INTO stock VALUES ('A-12', 'Blue washer', 12, 10), ('B-07', 'Red end cap', 9, 8), ('C-03', 'Green seal', 5, 4);
CREATE TABLE cities (code TEXT, name TEXT, latitude REAL, longitude REAL);
INSERT INTO cities VALUES
  ('LYS', 'Lyon', 45.764, 4.836), ('TRN', 'Turin', 45.070, 7.687), ('OSL', 'Oslo', 59.914, 10.752),
  ('LIS', 'Lisbon', 38.722, -9.139), ('NYC', 'New York', 40.713, -74.006), ('SYD', 'Sydney', -33.869, 151.209);
CREATE TABLE rates (currency TEXT, euros REAL);
INSERT INTO rates VALUES ('EUR', 1.0), ('GBP', 1.17), ('CHF', 1.05), ('USD', 0.92), ('JPY', 0.0061), ('NOK', 0.086);
