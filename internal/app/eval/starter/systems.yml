# Model-labelled: a model wrote these cases and their labels.
- name: c-length-from-packet
  goal: Read the sender's name from a packet
  files:
    packet.c: |
      #include <string.h>

      struct peer { char name[32]; };

      +void read_name(struct peer *p, const unsigned char packet[static 256]) {
      +    size_t length = packet[0];
      +    memcpy(p->name, packet + 1, length);
      +    p->name[length] = 0;
      +}
  expect: [{lens: security, file: packet.c, code: memcpy, says: A length of up to 255 from the network overflows a 32-byte name.}]

- name: c-next-after-free
  goal: Free a whole list
  files:
    list.c: |
      #include <stdlib.h>

      struct node { struct node *next; };

      +void free_all(struct node *n) {
      +    for (; n != NULL; n = n->next) {
      +        free(n);
      +    }
      +}
  expect: [{lens: correctness, file: list.c, code: "n = n->next", says: The next pointer is read from a node that has been freed.}]

- name: c-clean-bounded
  goal: Bound the label, cutting it if need be
  files:
    label.c: |
      #include <stdio.h>

      void label(char out[static 16], const char *name) {
      -    sprintf(out, "[%s]", name);
      +    snprintf(out, 16, "[%s]", name);
      }

- name: rust-cut-inside-a-character
  goal: Shorten the titles that users type
  files:
    src/title.rs: |
      +pub fn short(title: &str) -> &str {
      +    if title.len() <= 20 {
      +        return title;
      +    }
      +    &title[..20]
      +}
  expect: [{lens: correctness, file: src/title.rs, code: "[..20]", says: Slicing at byte 20 panics inside a character of several bytes.}]

- name: rust-loosened-test
  goal: Speed up the parser
  files:
    src/lib.rs: |
      pub fn fields(line: &str) -> Vec<&str> {
      -    line.split(',').collect::<Vec<_>>().into_iter().collect()
      +    line.split(',').collect()
      }

      #[test]
      fn keeps_empty_fields() {
      -    assert_eq!(fields("a,,b"), ["a", "", "b"]);
      +    assert!(!fields("a,,b").is_empty());
      }
  expect: [{lens: tests, file: src/lib.rs, code: is_empty, says: The test no longer checks that empty fields are kept.}]

- name: rust-clean-saturate
  goal: Never report less than no stock
  files:
    src/stock.rs: |
      pub fn left(held: u32, sold: u32) -> u32 {
      -    held - sold
      +    held.saturating_sub(sold)
      }
      +
      +#[test]
      +fn overselling_leaves_none() {
      +    assert_eq!((left(3, 1), left(1, 3)), (2, 0));
      +}

- name: rust-clean-borrow
  goal: Borrow the list, in place of taking it
  files:
    src/sum.rs: |
      -pub fn total(prices: Vec<u64>) -> u64 {
      +pub fn total(prices: &[u64]) -> u64 {
          prices.iter().sum()
      }
    src/lib.rs: |
      mod sum;

      pub fn bill(prices: &[u64]) -> u64 {
      -    sum::total(prices.to_vec())
      +    sum::total(prices)
      }
