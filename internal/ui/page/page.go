// Package page renders HTML: the report as one file, and the parts that the console
// shares with it. Everything in them is other people's text, and stays text.
package page

import (
	"embed"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/ui/render"
)

var (
	//go:embed *.html
	files embed.FS
	//go:embed style.css
	pageStyle string
	//go:embed hunk.css
	hunkStyle string
	// Style is the style sheet.
	Style = pageStyle + hunkStyle
)

func moment(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 MST") }

// Templates returns the shared templates, to which more can be added.
func Templates() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"inert": render.Inert, "code": func(text string) string { return strings.Join(render.CodeLines(text), "\n") }, "markdown": Markdown,
		"edit":  render.Edit,
		"place": render.Place, "check": render.CheckLine, "labels": render.Labels, "marks": render.RegionMarks, "facts": facts,
		"headline": headline, "outcome": Outcome, "failure": failure, "content": content,
		"moment": moment, "signature": render.SignatureLines, "plural": render.Plural, "join": strings.Join,
		"fixParts": render.FixParts, "remarkFix": render.RemarkFix,
		"dollars": render.Dollars, "spent": render.Spent, "add": func(a, b int) int { return a + b },
		"exact": render.ExactCode, "detailParts": render.DetailParts, "sentences": sentences,
		"tone": tone, "short": func(id string) string { return fmt.Sprintf("%.7s", id) },
	}).ParseFS(files, "*.html"))
}
