# Model-labelled: a model wrote these cases and their labels.
- name: go-last-page
  goal: Page the order list
  files:
    page.go: |
      package orders

      +// Page returns the n-th page of orders, counted from 0.
      +func Page(all []Order, n, size int) []Order {
      +    start := n * size
      +    if start >= len(all) {
      +        return nil
      +    }
      +    return all[start : start+size]
      +}
  expect: [{lens: correctness, file: page.go, code: "start+size]", says: A last page that is not full slices past the end and panics.}]

- name: go-units-across-files
  goal: Take timeouts in milliseconds
  files:
    wait.go: |
      package net

      import "time"

      -func deadline(seconds int) time.Time {
      -    return time.Now().Add(time.Duration(seconds) * time.Second)
      +func deadline(millis int) time.Time {
      +    return time.Now().Add(time.Duration(millis) * time.Millisecond)
      }
    dial.go: |
      package net

      const dialTimeoutSeconds = 30

      func prepare(c Conn) error {
          return c.SetDeadline(deadline(dialTimeoutSeconds))
      }
  expect: [{lens: correctness, file: dial.go, code: "c.SetDeadline(", says: "The caller still passes seconds, so connections time out after 30 ms."}]

- name: go-path-traversal
  goal: Serve uploaded files
  files:
    files.go: |
      +package web
      +
      +import (
      +    "net/http"
      +    "os"
      +    "path/filepath"
      +)
      +
      +func download(w http.ResponseWriter, r *http.Request) {
      +    data, err := os.ReadFile(filepath.Join("/srv/uploads", r.FormValue("name")))
      +    if err != nil {
      +        http.NotFound(w, r)
      +        return
      +    }
      +    w.Header().Set("Content-Type", "application/octet-stream")
      +    _, _ = w.Write(data)
      +}
  expect: [{lens: security, file: files.go, code: os.ReadFile, says: A name with ../ reads any file on the server.}]

- name: go-pattern-in-loop
  goal: Count the error lines of a day's log, which has millions
  files:
    count.go: |
      package logs

      import "regexp"

      +func Errors(lines []string) (n int) {
      +    for _, line := range lines {
      +        if regexp.MustCompile(`^\d+ (ERROR|FATAL) `).MatchString(line) {
      +            n++
      +        }
      +    }
      +    return n
      +}
  expect: [{lens: performance, file: count.go, code: MustCompile, says: The pattern is compiled again for every line.}]

- name: go-test-cannot-fail
  goal: Round prices half up, with a test
  files:
    round.go: |
      +package money
      +
      +func RoundCents(mills uint) uint { return (mills + 5) / 10 }
    round_test.go: |
      +package money
      +
      +import "testing"
      +
      +func TestRoundCents(t *testing.T) {
      +    got := RoundCents(15)
      +    if want := RoundCents(15); got != want {
      +        t.Errorf("got %d, want %d", got, want)
      +    }
      +}
  expect: [{lens: tests, file: round_test.go, code: "want := ", says: "The test compares the function with itself, so it cannot fail."}]

- name: go-clean-checked-by-caller
  goal: Show the first tag in the title
  files:
    title.go: |
      package posts

      func decorated(name string, tags []string) string {
      -    return name + " (tagged)"
      +    return name + " (" + tags[0] + ")"
      }
    post.go: |
      package posts

      func Title(name string, tags []string) string {
          if len(tags) == 0 {
              return name
          }
          return decorated(name, tags)
      }

- name: go-clean-wrap-error
  goal: Say which file could not be read
  files:
    load.go: |
      package conf

      -import "os"
      +import (
      +    "fmt"
      +    "os"
      +)

      func Load(name string) ([]byte, error) {
          data, err := os.ReadFile(name)
          if err != nil {
      -        return nil, err
      +        return nil, fmt.Errorf("load the settings: %w", err)
          }
          return data, nil
      }
