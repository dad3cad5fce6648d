package lenses

import (
	"crypto/sha256"
	"fmt"
	"math/big"
	"strings"
	"text/template"

	"github.com/lensgate/lensgate/report"
)

// Material is what a lens is given to read. None of it is trusted.
type Material struct {
	Context string // the project and its house rules
	Files   string // every changed file, a line each
	Diff    string // this batch, from [Show]
	Digest  string // for synthesis, in place of Diff: lines from [DigestLine]
	Notes   string // the stated goal, and what people have said about the change
	Intent  string // what the author says that this batch's region is for
	Related string // code around the diff; for synthesis, changed signatures and their uses
	Linted  string // what linters found in this batch: lines from [LinterLine]
	Earlier string // what this lens found here before: lines from [EarlierLine]
	// FollowUp goes with Earlier. It asks for the ids of repeated findings, as in [FollowUpSchema].
	FollowUp bool
	Partial  bool // other batches hold the rest of the change
	// NoLookups tells the lens that there is no room for lookups. It never makes a prompt longer.
	NoLookups bool
}

var (
	templateFuncs = template.FuncMap{"enclose": enclose}
	message       = template.Must(template.New("message").Funcs(templateFuncs).Parse(promptFile("message.tmpl")))
	together      = template.Must(template.New("together").Parse(promptFile("together.md")))
	restate       = template.Must(template.New("restate").Parse(promptFile("restate.md")))
)

// Instructions returns the system message, which is the same for every call.
func Instructions() string { return promptFile("instructions.md") }

// Prompt returns the user message. The brief comes last, so that a provider's
// prefix cache serves every lens after the first.
func (l Lens) Prompt(m Material) string {
	return execute(message, struct {
		Material
		Brief    string
		Together bool
	}{m, l.Brief, l.ID == togetherID})
}

// Restate returns the message that asks a lens to answer again, after a reply that could not be read.
func Restate(problem error) string { return execute(restate, problem.Error()) }

func execute(t *template.Template, data any) string {
	var b strings.Builder
	if err := t.Execute(&b, data); err != nil {
		panic(err) // the templates are embedded and their data is plain strings
	}
	return b.String()
}

// enclose puts text between tags that end in a hash of it, so that it cannot hold
// its own closing tag, and yet the same text always gives the same block. The hash
// is decimal because digits always take the same number of tokens.
func enclose(name, text string) string {
	if text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	digits := fmt.Sprintf("%024d", new(big.Int).SetBytes(sum[:]))
	return fmt.Sprintf("<%s-%s>\n%s\n</%[1]s-%[2]s>\n\n", name, digits[len(digits)-24:], strings.TrimSuffix(text, "\n"))
}

// EarlierLine is how a lens sees a finding of its own again. status says what has become of it.
func EarlierLine(f report.Finding, status string) string {
	evidence := strings.Join(strings.Fields(f.Evidence), " ")
	suggestion := strings.Join(strings.Fields(f.Suggestion), " ")
	return Visible(fmt.Sprintf("%s | %s | %s | %.200s | code: %.160s | advice: %.240s | %.400s",
		f.ID, f.Severity, f.File, f.Title, evidence, suggestion, status)) + "\n"
}

// DigestLine is how synthesis sees one finding.
func DigestLine(f report.Finding) string {
	return Visible(fmt.Sprintf("%s | %s | %s:%d-%d | %s", f.Severity, f.Category, f.File, f.LineStart, f.LineEnd, f.Title)) + "\n"
}

// LinterLine is how a lens sees what a linter found.
func LinterLine(f report.Finding) string {
	tools := strings.Join(f.Lenses, ", ")
	return Visible(fmt.Sprintf("%s | %s | %s:%d | %.200s", tools, f.Severity, f.File, f.LineStart, f.Title)) + "\n"
}
