# lensgate's settings for this repository. Every key is optional, and is shown
# here with its default or an example. The API key, the model's API, address,
# headers and command, the store and the fix command never go in this file:
# they come from the environment or from ~/.config/lensgate/config.yml.
# Only this file, at the repository's root, is read.
#
# To review your work, committed or not: lensgate review --work

execution: together          # one call for all lenses; or parallel, sequential

# model:
#   name: gpt-6.1-sol        # "none" runs only the built-in rules
#   context_window: 272000   # these four are known for common models
#   answer_tokens: 32000
#   input_price: 2.0         # US dollars per million tokens
#   output_price: 10.0

# lenses: [correctness, security, performance, simplicity, tests]
# profile: strict            # quick, strict, perf or security; wins over lenses
# min_severity: low          # critical, high, medium, low or nit
# exclude: ["docs/**"]       # never read, always listed
# oversize: refuse           # or split: cut a file that cannot fit the window

# budget:
#   call_tokens: 49152       # the largest prompt of one call
#   max_spend: 5.00          # US dollars per review; no cap unless set

# review:
#   mode: on_request         # or required: a whole review must pass
#   gate: auto               # or never: report, but do not hold
#   auto_fix: false

# instructions:
#   - paths: ["migrations/**"]
#     text: A migration must be safe to run while the old version is serving.

# custom_lenses:
#   api: Look only for changes that break callers of the public API.
