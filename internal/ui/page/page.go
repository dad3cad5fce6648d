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

func formatTime(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 MST") }

// inertCode is [render.Inert] for several lines, whose breaks it keeps.
func inertCode(text string) string { return strings.Join(render.CodeLines(text), "\n") }

// Templates returns the shared templates, to which more can be added.
func Templates() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		// These make other people's text safe to show.
		"inert":     render.Inert,
		"code":      inertCode,
		"exact":     render.ExactCode,
		"markdown":  Markdown,
		"sentences": proseHTML,

		// These describe a finding.
		"check":       render.CheckLine,
		"detailParts": render.DetailParts,
		"edit":        render.Edit,
		"fixParts":    render.FixParts,
		"labels":      render.Labels,
		"place":       render.Place,
		"remarkFix":   render.RemarkFix,
		"tone":        tone,

		// These describe a review or its change.
		"content":   describeContent,
		"facts":     factsWithoutFailure,
		"failure":   failureOf,
		"headline":  headline,
		"marks":     render.RegionMarks,
		"outcome":   Outcome,
		"signature": render.SignatureLines,

		// These format plain values.
		"add":     func(a, b int) int { return a + b },
		"dollars": render.Dollars,
		"join":    strings.Join,
		"moment":  formatTime,
		"plural":  render.Plural,
		"short":   func(id string) string { return fmt.Sprintf("%.7s", id) },
		"spent":   render.Spent,
	}).ParseFS(files, "*.html"))
}
