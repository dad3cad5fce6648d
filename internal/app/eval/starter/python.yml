# Model-labelled: a model wrote these cases and their labels.
- name: python-shared-default
  goal: Let a cart start with items
  files:
    cart.py: |
      class Cart:
      -    def __init__(self):
      -        self.items = []
      +    def __init__(self, items=[]):
      +        self.items = items

          def add(self, item):
              self.items.append(item)
  expect: [{lens: correctness, file: cart.py, code: "items=[]", says: Every cart made without items shares one list.}]

- name: python-sql-by-format
  goal: Search customers by the city that a visitor types
  files:
    search.py: |
      +def by_city(db, request):
      +    city = request.args["city"]
      +    rows = db.execute(f"SELECT name FROM customers WHERE city = '{city}'")
      +    return [row[0] for row in rows]
  expect: [{lens: security, file: search.py, code: db.execute, says: The city is pasted into the query and allows SQL injection.}]

- name: python-query-per-row
  goal: Add customer names to the export of all orders
  files:
    export.py: |
      def export(db, writer):
          for order in db.execute("SELECT id, customer_id, total FROM orders").fetchall():
      -        writer.writerow([order.id, order.total])
      +        name = db.execute("SELECT name FROM customers WHERE id = ?", [order.customer_id]).fetchone()
      +        writer.writerow([order.id, name[0] if name else "", order.total])
  expect: [{lens: performance, file: export.py, code: FROM customers, says: One query is made for each order where a join would do.}]

- name: python-none-across-files
  goal: Return None for an unknown user, in place of raising
  files:
    users.py: |
      def find(users, name):
      -    return users[name]
      +    return users.get(name)
    login.py: |
      from users import find

      def login(users, name, password):
          try:
              return find(users, name).check(password)
          except KeyError:
              return False
  expect: [{lens: correctness, file: login.py, code: ".check(password)", says: "An unknown name now gives None, and login crashes where it used to return False."}]

- name: python-rewritten-helper
  goal: Give tags a slug
  files:
    text.py: |
      import re

      def slug(title):
          return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")
    tags.py: |
      +import re
      from text import slug

      def page_url(title):
          return "/pages/" + slug(title)
      +
      +def tag_url(name):
      +    return "/tags/" + re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
  expect: [{lens: simplicity, file: tags.py, code: '"/tags/"', says: This repeats the slug helper that the file already imports.}]

- name: python-clean-placeholders
  goal: Filter by status too
  files:
    orders.py: |
      -def recent(db, customer):
      -    return db.execute("SELECT id FROM orders WHERE customer = ? LIMIT 50", [customer])
      +def recent(db, customer, status="open"):
      +    return db.execute("SELECT id FROM orders WHERE customer = ? AND status = ? LIMIT 50", [customer, status])
    test_orders.py: |
      from orders import recent
      +
      +def test_only_open_orders_by_default(db):
      +    db.execute("INSERT INTO orders VALUES (1, 'c', 'open'), (2, 'c', 'paid')")
      +    assert list(recent(db, "c")) == [(1,)]
      +    assert list(recent(db, "c", "paid")) == [(2,)]

- name: python-clean-context-manager
  goal: Close the file on every path
  files:
    read.py: |
      import json

      def read(path):
      -    f = open(path, encoding="utf-8")
      -    value = json.load(f)
      -    f.close()
      -    return value
      +    with open(path, encoding="utf-8") as f:
      +        return json.load(f)
