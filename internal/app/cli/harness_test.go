package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

const testKey = "sk-test-0123456789-never-print-me"

// project is a real repository and a scripted model server.
type project struct {
	*gittest.Repo
	t      *testing.T
	server *modeltest.Server
	stdin  string
}

func byMarks(c *modeltest.Call) { c.Reply(modeltest.ByMarks(c.Lens, c.Prompt)) }

func newProject(t *testing.T, script func(*modeltest.Call)) *project {
	t.Parallel()
	p := &project{Repo: gittest.New(t), t: t, server: modeltest.Start(script)}
	t.Cleanup(p.server.Close)
	p.Env = append(p.Env, "OPENAI_BASE_URL="+p.server.URL+"/v1", "OPENAI_API_KEY="+testKey, "LENSGATE_MODEL=gpt-4.1")
	return p
}

// editedProject has an unstaged edit on line 3 of a.go.
func editedProject(t *testing.T, script func(*modeltest.Call)) *project {
	p := newProject(t, script)
	p.Commit("a.go", "package a\n\nvar x = 1\n")
	p.Write("a.go", "package a\n\nvar x = 2\n")
	return p
}

type outcome struct {
	exit           int
	stdout, stderr string
}

func (p *project) run(args ...string) outcome {
	p.t.Helper()
	var stdout, stderr strings.Builder
	exit := Run(p.t.Context(), append([]string{"-C", p.Dir}, args...), p.Env, strings.NewReader(p.stdin), &stdout, &stderr)
	if strings.Contains(stdout.String()+stderr.String(), testKey) {
		p.t.Errorf("lensgate %v printed the key", args)
	}
	return outcome{exit, stdout.String(), stderr.String()}
}

func (p *project) want(exit int, args ...string) outcome {
	p.t.Helper()
	o := p.run(args...)
	if o.exit != exit {
		p.t.Fatalf("lensgate %v: exit %d, want %d\n%.3000s\n%.3000s", args, o.exit, exit, o.stdout, o.stderr)
	}
	return o
}

var reportSchema = sync.OnceValue(func() *jsonschema.Schema {
	// Strictly: a field that the published schema lacks is an error here.
	strict := strings.ReplaceAll(report.Schema(), `"properties": {`, `"additionalProperties": false, "properties": {`)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(strict))
	compiler := jsonschema.NewCompiler()
	if err == nil {
		err = compiler.AddResource("report.json", document)
	}
	if err != nil {
		panic(err)
	}
	return compiler.MustCompile("report.json")
})

// review is push with nothing reused.
func (p *project) review(exit int, args ...string) *report.Report {
	p.t.Helper()
	return p.push(exit, append([]string{"--fresh"}, args...)...)
}

// push runs a review and returns its report, which must fit the schema.
func (p *project) push(exit int, args ...string) *report.Report {
	p.t.Helper()
	return decode(p.t, p.want(exit, append([]string{"review", "--format", "json"}, args...)...).stdout)
}

func decode(t *testing.T, text string) *report.Report {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err == nil {
		err = reportSchema().Validate(document)
	}
	var r report.Report
	if err == nil {
		err = json.Unmarshal([]byte(text), &r)
	}
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, text)
	}
	return &r
}

// refused expects exit 2 with no call, and a message with each of the words.
func (p *project) refused(args []string, words ...string) {
	p.t.Helper()
	before := len(p.server.Readings())
	assert.Contains(p.t, p.want(exitRefused, args...).stderr, words...)
	assert.Equal(p.t, "calls", len(p.server.Readings()), before)
}

func (p *project) lastPrompt() string {
	calls := p.server.Readings()
	return calls[len(calls)-1].Prompt
}

// ledger lists "path status" for each file, sorted.
func ledger(r *report.Report) string {
	var rows []string
	for _, f := range r.Files {
		rule, _, _ := strings.Cut(f.Reason, ":")
		if f.Status != report.FileSkipped {
			rule = string(f.Status)
		}
		rows = append(rows, f.Path+" "+rule)
	}
	slices.Sort(rows)
	return strings.Join(rows, ", ")
}

// code returns n distinct lines.
func code(name string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "var %s%d = compute(%d, \"%s\")\n", name, i, i*7, name)
	}
	return b.String()
}

// The exit codes are a contract, so the tests spell them out.
const exitPass, exitHeld, exitRefused, exitIncomplete, exitBusy = 0, 1, 2, 3, 4
