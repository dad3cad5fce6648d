package decode

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// IsNotebook reports whether a file is named as a Jupyter notebook.
func IsNotebook(file string) bool { return strings.EqualFold(path.Ext(file), ".ipynb") }

// A view is a text as a review reads it. Its lines have the numbers that they have in the file.
type view struct {
	lines []string // with their endings
	// hidden has the lines that are left out whole, and cut those that lose anything, by index.
	hidden, cut map[int]bool
}

func plainView(text string) view { return view{lines: slices.Collect(strings.Lines(text))} }

// notebookView leaves out what running a notebook writes, and shows the cells' source without JSON's
// quoting. A notebook that does not parse, as after a merge conflict, loses only its pictures.
func notebookView(text string) view {
	text = strings.TrimPrefix(text, "\uFEFF")
	if !json.Valid([]byte(text)) { // it also bounds the nesting
		return plainView(withoutPictures(text))
	}
	results, sources := notebookSpans(text)
	v := view{hidden: map[int]bool{}, cut: map[int]bool{}}
	start := 0
	for line := range strings.Lines(text) {
		whole := span{start, start + len(line)}
		start = whole.end
		rest, wasCut := withoutSpans(text, whole, takeOverlapping(&results, whole))
		rest = strings.TrimRight(rest, "\r\n")
		index := len(v.lines)
		v.cut[index] = wasCut
		if wasCut && strings.Trim(rest, " \t,") == "" {
			v.hidden[index], rest = true, ""
		}
		if inSource := takeOverlapping(&sources, whole); len(inSource) == 1 {
			rest = unquoteSource(rest, text[inSource[0].start:inSource[0].end])
		}
		v.lines = append(v.lines, rest+"\n")
	}
	return v
}

// A span is some bytes of a text, from start up to end.
type span struct{ start, end int }

// notebookSpans returns the members that hold results, and the strings of the cells' source, both in order.
func notebookSpans(text string) (results, sources []span) {
	member := func(key, value gjson.Result) span { return span{key.Index, value.Index + len(value.Raw)} }
	readCell := func(_, cell gjson.Result) bool {
		cell.ForEach(func(key, value gjson.Result) bool {
			switch key.Str {
			case "outputs", "execution_count", "prompt_number", "attachments":
				results = append(results, member(key, value))
			case "source", "input":
				for _, line := range value.Array() {
					sources = append(sources, span{line.Index, line.Index + len(line.Raw)})
				}
			}
			return true
		})
		return true
	}
	var readMember func(key, value gjson.Result) bool
	readMember = func(key, value gjson.Result) bool {
		switch {
		case key.Str == "worksheets" && value.IsArray(): // the third format keeps its cells there
			for _, sheet := range value.Array() {
				sheet.ForEach(readMember)
			}
		case key.Str == "cells" && value.IsArray():
			value.ForEach(readCell)
		case key.Str == "metadata":
			value.ForEach(func(key, value gjson.Result) bool {
				if key.Str == "widgets" {
					results = append(results, member(key, value))
				}
				return true
			})
		}
		return true
	}
	gjson.Parse(text).ForEach(readMember)
	return results, sources
}

// takeOverlapping returns the spans that reach into a line, and drops those that are behind it.
func takeOverlapping(spans *[]span, line span) []span {
	for len(*spans) > 0 && (*spans)[0].end <= line.start {
		*spans = (*spans)[1:]
	}
	n := 0
	for n < len(*spans) && (*spans)[n].start < line.end {
		n++
	}
	return (*spans)[:n]
}

func withoutSpans(text string, line span, spans []span) (rest string, wasCut bool) {
	var out strings.Builder
	for _, s := range spans {
		out.WriteString(text[line.start:max(s.start, line.start)])
		line.start = min(s.end, line.end)
	}
	return out.String() + text[line.start:line.end], len(spans) > 0
}

// unquoteSource turns a line of JSON that is only one line of source into that source.
func unquoteSource(line, quoted string) string {
	if strings.Trim(line, " \t,") != quoted || !strings.HasPrefix(quoted, `"`) {
		return line
	}
	source := strings.TrimSuffix(strings.TrimSuffix(gjson.Parse(quoted).Str, "\n"), "\r")
	if strings.Contains(source, "\n") {
		return line
	}
	return source
}

// picture is the data of a plot. It is too long to be worth a scan for secrets, and would seem to hold some.
var picture = regexp.MustCompile(`("(?:image/(?:png|jpeg|gif|webp)|application/pdf)": ?")(?:[A-Za-z0-9+/=]|\\n){200,}`)

func withoutPictures(text string) string { return picture.ReplaceAllString(text, "${1}…") }
