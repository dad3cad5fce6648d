# Model-labelled: a model wrote these cases and their labels.
- name: ruby-anyones-invoice
  goal: Simplify the invoice lookup
  files:
    invoices_controller.rb: |
      class InvoicesController < ApplicationController
        def show
      -    invoice = current_user.invoices.find(params[:id])
      +    invoice = Invoice.find(params[:id])
          render json: invoice
        end
      end
  expect: [{lens: security, file: invoices_controller.rb, code: Invoice.find, says: Any user can now read any invoice by its id.}]

- name: ruby-key-across-files
  goal: Rename the job's field to recipient
  files:
    sender.rb: |
      def enqueue(queue, address)
      -  queue.push({ "to" => address })
      +  queue.push({ "recipient" => address, "tries" => 0 })
      end
    worker.rb: |
      def work(queue, mailer)
        job = queue.pop
      +  job["tries"] = job.fetch("tries", 0) + 1
        mailer.deliver(job.fetch("to"))
      end
  expect: [{lens: correctness, file: worker.rb, code: 'fetch("to")', says: "The worker still reads the old key, so every job fails."}]

- name: ruby-same-branches
  goal: Greet administrators
  files:
    greeting.rb: |
      def greeting(user)
      -  "Hello, #{user.name}"
      +  if user.admin? == true
      +    text = "Hello, #{user.name}"
      +    return text + " (admin)"
      +  elsif !(user.admin? == true)
      +    return "Hello, #{user.name}"
      +  else
      +    raise "unreachable"
      +  end
      end
  expect: [{lens: simplicity, file: greeting.rb, code: elsif, says: "The second test only negates the first, and the last branch is dead."}]

- name: ruby-clean-no-shell
  goal: Run the converter without a shell
  files:
    convert.rb: |
      def to_pdf(id)
      -  system("render /srv/in/#{Integer(id)}.html", exception: true)
      +  system("render", "/srv/in/#{Integer(id)}.html", exception: true)
      end

- name: sql-drops-before-copying
  goal: Move phone numbers into their own table
  files:
    migrations/012.sql: |
      +CREATE TABLE phones (user_id integer REFERENCES users, number text);
      +ALTER TABLE users DROP COLUMN phone;
  expect: [{lens: correctness, file: migrations/012.sql, code: DROP COLUMN, says: The column is dropped and its numbers are never copied.}]

- name: sql-clean-nullable-column
  goal: Add an optional nickname
  files:
    migrations/013.sql: |
      +ALTER TABLE users ADD COLUMN nickname text;

- name: shell-unset-folder
  goal: Empty the build folder, which BUILD_DIR may name
  files:
    clean.sh: |
      #!/bin/sh
      set -e
      -rm -rf build/*
      +rm -rf "$BUILD_DIR"/*
  expect: [{lens: correctness, file: clean.sh, code: BUILD_DIR, says: With the variable unset this removes everything under the root.}]

- name: shell-clean-quoting
  goal: Allow spaces in the archive's name
  files:
    pack.sh: |
      #!/bin/sh
      set -eu
      -tar -czf $1 dist
      +tar -czf "$1" dist

- name: docs-clean-typo
  goal: Correct a typo
  files:
    README.md: |
      # Shop

      -Run `make test` befor you push.
      +Run `make test` before you push.
