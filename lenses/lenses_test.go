package lenses

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
	"github.com/lensgate/lensgate/report"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestPromptsMatchTheirGoldenRenders(t *testing.T) {
	files, err := diff.Parse(strings.NewReader("--- a/cart.go\n+++ b/cart.go\n@@ -11,3 +11,3 @@ func Total(items []Item) int {\n"+
		" \tsum := 0\n-\tfor i := 0; i < len(items); i++ {\n"+
		"+\tfor i := 0; i <= len(items); i++ { // \u202e\n \t\tsum += items[i].Price\n"), nil)
	if err != nil {
		t.Fatal(err)
	}
	m := Material{
		Context: "Languages, most used first: Go", Files: Heading(files[0]) + "\n", Notes: "Commit message: Count the last item",
	}
	batch, digest := m, m
	batch.Diff, batch.Partial = Show(files[0]), true
	digest.Digest = DigestLine(report.Finding{
		Severity: report.High, Category: "correctness", File: "cart.go", LineStart: 12, LineEnd: 12, Title: "Reads past the end",
	})
	for name, got := range map[string]string{"correctness": Builtin()[0].Prompt(batch), "synthesis": Synthesis().Prompt(digest)} {
		path := "testdata/" + name + ".golden"
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(path); got != string(want) {
			t.Errorf("%s differs; if that is meant, run go test ./lenses -update:\n%s", path, got)
		}
	}
}

func TestStatements(t *testing.T) {
	for _, clear := range []string{
		"none found", "None found.", "NONE", "**None found**", "N/A", "No security issues found",
		"No data-integrity concerns were identified in this change.",
		"No issues.", "None found. The change only touches documentation.", "None found; no secrets are exposed.",
		"There are no security implications.",
		"No security or data integrity risks identified", "none found in this diff", "None found in the changed lines.",
	} {
		if describesProblem(clear) {
			t.Errorf("%q was taken for a problem", clear)
		}
	}
	for _, problem := range []string{
		"the token is written to the log", "No check on the path before it is opened", "No authentication is required for /admin",
		"None found, but the token is printed", "None found. The password is logged.", "None of the inputs are escaped",
		"No issues except the missing transaction", "Nothing stops a second write", "Clean-up deletes the wrong rows", "true",
		"None found. No input is trusted; the password is logged",
	} {
		if !describesProblem(problem) {
			t.Errorf("%q was taken for an all-clear", problem)
		}
	}
}

func TestAnUnrelatedMinorFindingDoesNotCoverAStatement(t *testing.T) {
	reply, err := ReadReply(`{"verdict": "needs_work", "security": "the token is written to the log", "data_integrity": "none",
		"findings": [{"severity": "low", "category": "security", "file": "a", "title": "Cookie lacks SameSite", "detail": "d"}]}`)
	if err != nil || len(reply.Findings) != 2 || reply.Findings[1].Severity != report.High {
		t.Errorf("%+v, %v", reply, err)
	}
}

// Reading on from inside a damaged value would take quadratic time.
func TestADamagedValueIsPassedOnlyOnce(t *testing.T) {
	for _, unit := range []string{`{"a":`, `{"findings":[`, `{"findings":[1,`} {
		text := strings.Repeat(unit, 100)
		if _, length := readObject(text); length < len(text)-len(unit) {
			t.Errorf("%s: got through %d of %d bytes", unit, length, len(text))
		}
	}
}

func FuzzReadReply(f *testing.F) {
	seeded.Corpus(f,
		`{"verdict": "look", "lookups": [{"tool": "read", "line": "3"}]} {"verdict": "refuted", "reason": "r"}`,
		`{"verdict": "clean", "security": "none", "data_integrity": "none", "findings": null}`,
		"<think>{</think>```json\n"+`{"findings": [{"severity": "HIGH", "line_start": "L3-5", "evidence": ["a"]}, 7], `+
			`"verdict": "needs_human", "decision": "?"`,
		strings.Repeat(`{"a":`, 5),
	)
	f.Fuzz(func(t *testing.T, text string) {
		if check, lookups, err := ReadCheck(text); (err == nil) != (check != nil || lookups != nil) {
			t.Errorf("%+v, %v, %v", check, lookups, err)
		}
		reply, err := ReadReply(text)
		if (err == nil) != (reply.Verdict != "") || err == nil && reply.Verdict == report.NeedsWork && len(reply.Findings) == 0 {
			t.Errorf("%+v, %v", reply, err)
		}
	})
}
