package lenses

import (
	"crypto/sha256"
	"fmt"
	"io"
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
	Partial bool   // other batches hold the rest of the change
}

var (
	message = template.Must(template.New("message").Parse(promptFile("message.tmpl")))
	restate = template.Must(template.New("restate").Parse(promptFile("restate.md")))
)

// Instructions returns the system message, which is the same for every call.
func Instructions() string { return promptFile("instructions.md") }

// Prompt returns the user message. The brief comes last, so that a provider's
// prefix cache serves every lens after the first.
func (l Lens) Prompt(m Material) string {
	return execute(message, struct {
		Material
		Tag, Brief string
	}{m, m.tag(), l.Brief})
}

// Restate returns the message that gives a lens its one more chance.
func Restate(problem error) string { return execute(restate, problem.Error()) }

func execute(t *template.Template, data any) string {
	var b strings.Builder
	if err := t.Execute(&b, data); err != nil {
		panic(err) // the templates are embedded and their data is plain strings
	}
	return b.String()
}

// tag numbers the delimiters. It is a hash of all that they enclose, so the
// text cannot contain it, and yet the same material gives the same prompt. It
// is decimal because digits always take the same number of tokens.
func (m Material) tag() string {
	h := sha256.New()
	for _, part := range []string{m.Context, m.Files, m.Diff, m.Digest, m.Notes} {
		_, _ = io.WriteString(h, part)
	}
	digits := fmt.Sprintf("%024d", new(big.Int).SetBytes(h.Sum(nil)))
	return digits[len(digits)-24:]
}

// DigestLine is how synthesis sees one finding.
func DigestLine(f report.Finding) string {
	return visible(fmt.Sprintf("%s | %s | %s:%d-%d | %s", f.Severity, f.Category, f.File, f.LineStart, f.LineEnd, f.Title)) + "\n"
}
