package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/lensgate/lensgate/internal/app/eval"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
)

// A promptFile is the path of one, from the project's folder.
type promptFile string

// call returns the lens and the turn.
func (f promptFile) call() string {
	parts := strings.Split(strings.TrimSuffix(filepath.Base(string(f)), ".prompt.txt"), "-")
	return parts[1] + "-" + parts[2]
}

func (f promptFile) answer() string { return strings.Replace(string(f), ".prompt.", ".answer.", 1) }

// waitingFor runs an exchange that must wait, and returns its prompts, sorted by their calls.
func (p *project) waitingFor(args []string, calls string) []promptFile {
	p.t.Helper()
	r := asJSON[eval.Result](p, exitIncomplete, args...)
	var files []promptFile
	for _, o := range r.Configs[0].Outcomes {
		for _, file := range o.Waiting {
			files = append(files, promptFile("x/"+filepath.Base(file)))
			assert.Equal(p.t, "a waiting case has no result", fmt.Sprint(o.Failed, o.Held, len(o.Findings)), "false false 0")
		}
	}
	slices.SortStableFunc(files, func(a, b promptFile) int { return strings.Compare(a.call(), b.call()) })
	var got []string
	for _, f := range files {
		got = append(got, f.call())
	}
	if strings.Join(got, " ") != calls || r.Waiting != len(files) || r.Configs[0].Failed != 0 {
		p.t.Fatalf("waiting for %d: %v, with %d failed; want %s", r.Waiting, got, r.Configs[0].Failed, calls)
	}
	return files
}

func (p *project) replyByMarks(f promptFile) string {
	lens, _, _ := strings.Cut(f.call(), "-")
	return modeltest.ByMarks(lens, p.read(string(f)))
}

func (p *project) promptFiles() int {
	files, _ := filepath.Glob(filepath.Join(p.Dir, "x", "*.prompt.txt"))
	return len(files)
}

func keyless(t *testing.T) *project {
	p := newProject(t, func(*modeltest.Call) { t.Error("a model was called") })
	p.Env = append(p.Env, "OPENAI_API_KEY=")
	return p
}

func TestAnExchangeGoesTurnByTurn(t *testing.T) {
	p := keyless(t)
	p.Write(".lensgate.yml", "model: {fallback: gpt-4.1-mini}", "cases.yml", `
- name: secret-name
  files: {a.txt: "guard(every, value)\n+x // BUG correctness high: Real\n1\n2\n3\n4\n5\n6\n7\n8\n9\n+y // BUG security high: Another matter"}
  expect: [{file: a.txt, code: "x //", says: secret-label}]
- {name: clean, files: {a.txt: "-x\n+y"}}`)
	args := []string{"eval", "cases.yml", "--exchange", "x", "--lens", "correctness,security", "--judge", "gpt-4o"}
	first := p.waitingFor(args, "correctness-1 correctness-1 security-1 security-1")
	prompt := p.read(string(first[0]))
	assert.Contains(t, prompt, "===== SYSTEM =====\n", "===== USER =====\n", "===== JSON SCHEMA OF THE REPLY =====\n{")
	assert.Lacks(t, prompt+string(first[0]), "secret-")

	p.Write(first[0].answer(), "\ufeff \r\n")
	assert.Contains(t, p.want(exitIncomplete, args...).stdout, "Waiting for the answers to 4 prompts", "KEY.answer.txt", string(first[0]))
	assert.Equal(t, "the prompt, again", p.read(string(first[0])), prompt)

	// Each answer is saved in another way. One cannot be read, and so the other's blocker is not checked yet.
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(p.replyByMarks(first[0]))
	p.Write(first[0].answer(), wide, first[1].answer(), "\ufeff"+modeltest.Clean, first[2].answer(), "Let me think.",
		first[3].answer(), "```json\r\n"+modeltest.Clean+"\r\n```\r\n")
	restate := p.waitingFor(args, "security-2")[0]
	assert.Contains(t, p.read(string(restate)), "===== ASSISTANT =====\nLet me think.\n")
	assert.Equal(t, "prompt files", p.promptFiles(), 5)
	p.Write(restate.answer(), p.replyByMarks(restate))

	checks := p.waitingFor(args, "check-1 check-1")
	if strings.Contains(p.read(string(checks[0])), "a.txt:12: Another matter") {
		slices.Reverse(checks)
	}
	p.Write(checks[0].answer(), modeltest.Stands, checks[1].answer(), `{"verdict": "look", "lookups": [{"tool": "search", "query": "guard"}]}`)
	looked := p.waitingFor(args, "check-2")[0]
	p.Write(looked.answer(), `{"verdict": "refuted", "reason": "It is guarded.", "file": "a.txt", "line": 1, "quote": "guard(every, value)"}`)
	judge := p.waitingFor(args, "judge-1")[0]
	p.Write(judge.answer(), `{"pairs": [{"label": 0, "finding": 0}]}`)

	r := asJSON[eval.Result](p, 0, args...)
	o := r.Configs[0].Outcomes[0]
	assert.Equal(t, "scores", figures(r.Configs[0].Scores[0]), "all 1.00 1.00 0.00")
	f := o.Findings[0]
	assert.Equal(t, "findings", fmt.Sprintln(len(o.Findings), f.ID != "", f.Severity, f.File, f.LineStart, f.Title, f.Detail, f.Holds),
		"1 true high a.txt 2 Real Scripted. true\n")
	assert.Equal(t, "refuted", fmt.Sprintln(o.Refuted[0].Title, o.Refuted[0].Holds), "Another matter false\n")
	assert.Equal(t, "usage", fmt.Sprint(o.Calls, o.Estimated, o.InputTokens > 1000, o.OutputTokens > 50), "6 true true true")
	assert.Equal(t, "cost", fmt.Sprintf("%.6f", o.CostUSD), fmt.Sprintf("%.6f", float64(2*o.InputTokens+8*o.OutputTokens)/1e6))
	assert.Equal(t, "one case", asJSON[eval.Result](p, 0, append(args, "--case", "clean")...).Cases, 1)

	p.Write(first[2].answer(), "Let me think again.")
	if again := p.waitingFor(args, "security-2")[0]; again == restate {
		t.Error("the turn after an edited answer has the same key")
	}
}

func TestAnExchangeAsksForSynthesisOnlyWithEveryAnswer(t *testing.T) {
	p := keyless(t)
	p.Commit(".lensgate.yml", "budget: {call_tokens: 5000}")
	commit := p.Commit("a.go", code("a", 150), "b.go", code("b", 150))
	p.Write("cases.yml", fmt.Sprintf("- {name: large, repository: ., commit: %s}", commit))
	args := []string{"eval", "cases.yml", "--exchange", "x", "--lens", "correctness", "--execution", "parallel"}
	batches := p.waitingFor(args, "correctness-1 correctness-1")
	p.Write(batches[0].answer(), modeltest.Clean)
	p.waitingFor(args, "correctness-1")
	assert.Equal(t, "prompt files", p.promptFiles(), 2)
	p.Write(batches[1].answer(), modeltest.Clean)
	synthesis := p.waitingFor(args, "synthesis-1")[0]

	answer := filepath.Join(p.Dir, synthesis.answer())
	if err := os.Mkdir(answer, 0o777); err != nil {
		t.Fatal(err)
	}
	p.refused(args, synthesis.answer())
	p.Git("clean", "-qdf", synthesis.answer())
	p.Write(synthesis.answer(), modeltest.Clean)
	assert.Contains(t, p.want(0, args...).stdout, "1 of 1 cases", "tokens and costs are estimates")
}

func TestAnExchangeTellsEffortsApartAndScoresNothingUnread(t *testing.T) {
	p := keyless(t)
	p.Write("cases.yml", `- {name: clean, files: {a.txt: "-x\n+y"}}`)
	args := []string{"eval", "cases.yml", "--exchange", "x", "--lens", "correctness"}
	p.Write(p.waitingFor(args, "correctness-1")[0].answer(), modeltest.Clean)
	p.want(exitPass, args...)

	p.Write(".lensgate.yml", "model: {effort: high}")
	assert.Contains(t, p.read(string(p.waitingFor(args, "correctness-1")[0])), "REASONING EFFORT =====\nhigh")

	p.Write(".lensgate.yml", "exclude: [a.txt]")
	assert.Contains(t, asJSON[eval.Result](p, exitIncomplete, args...).Configs[0].Outcomes[0].Unscored, "nothing of it was read")
}
