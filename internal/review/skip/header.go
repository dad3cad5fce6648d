package skip

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/lensgate/lensgate/diff"
)

const headerBytes = 1024

// isGenerated reports whether a file's header says that it is generated, both before and after the change.
func (r *Rules) isGenerated(f *diff.File, oldPath string) bool {
	if _, stated := r.attribute(oldPath, "linguist-generated"); stated {
		return false
	}
	if templatePath.MatchString(f.Path) {
		return false
	}
	if f.Kind == diff.Added {
		return !r.Untrusted && saysGenerated(f.Path, fileStart(f, '-'))
	}
	before := fileStart(f, '+')
	if before == "" && r.Base != nil {
		head, _ := r.Base.Read(oldPath, headerBytes) // A file that cannot be read is not taken to be generated.
		before = string(head)
	}
	// A file that loses its header is hand-written from now on.
	after := cmp.Or(fileStart(f, '-'), before)
	return saysGenerated(oldPath, before) && saysGenerated(f.Path, after)
}

// fileStart returns the start of one side of a file, if the first hunk shows it. It leaves out the
// lines with the given marker: '-' for the new side, and '+' for the old.
func fileStart(f *diff.File, without byte) string {
	if len(f.Hunks) == 0 || f.Hunks[0].OldStart > 1 {
		return ""
	}
	return sideText(f.Hunks[:1], without, headerBytes)
}

var (
	// generatedClaim is a sentence whose subject is the file itself, and not "generated files" or the like.
	generatedClaim = regexp.MustCompile(`(?i)^(code |this (file|code) (is|was|has been) )?` +
		`(auto-?|automatically )?generated( (file|code))?` +
		`( (by|from|with|using|via|on|at|automatically)\b|\s*[^\w\s]| do not).*\b(edit|modify)\b`)
	doNotEdit = regexp.MustCompile(`(?i)\bdo not (edit|modify)(\s*($|[^\w\s])| (it|this|by hand|manually|directly)\b)`)
	// generatedTag is the mark that Meta's tools, Cargo and others write.
	generatedTag = regexp.MustCompile(`^@generated(\s*($|[^\w\s])| (by|from|SignedSource)\b)`)
	// aboutItsOutput is how a generator speaks of what it writes.
	aboutItsOutput = regexp.MustCompile(`(?i)\b(by|from|with) this\b|\bthis (script|generator|template|program|tool)\b`)
	// A template opens with the header of the files that are made from it, but is written by hand.
	// It is recognised by its path, or by a placeholder in that header.
	templatePath = regexp.MustCompile(`(?i)(^|/)_?(templates?|tmpl|tpl)/|[._-](template|tmpl|tpl)\.[^/]*$|` +
		`\.(template|tmpl|tpl|gotmpl|gotpl|in|j2|jinja2?|njk|mustache|hbs|` +
		`handlebars|erb|ejs|eex|ftl|vm|liquid|twig|mako|tera|tt|stg|gyb)$`)
	placeholder = regexp.MustCompile(`\{\{|\{%|<%|\$\{`)
)

// saysGenerated reports whether the comments that open a file say that a program wrote it. The
// same words further down, or indented as an example, are a generator's template.
func saysGenerated(file, start string) bool {
	for _, comment := range openingComments(file, start) {
		const deepestIndent = 2
		text := strings.TrimLeft(comment, " ")
		if len(comment)-len(text) > deepestIndent || aboutItsOutput.MatchString(text) || placeholder.MatchString(text) {
			continue
		}
		if generatedTag.MatchString(text) || generatedClaim.MatchString(text) && doNotEdit.MatchString(text) {
			return true
		}
	}
	return false
}

var (
	lineComment = regexp.MustCompile(`^(//+|#+|--+|;+)`)
	blockStart  = regexp.MustCompile(`^(/\*+|<!--)`)
	// preamble is a line that may come before the opening comments, such as "<?php".
	preamble = regexp.MustCompile(`^(<\?php|<\?xml .*\?>|(?i:<!doctype .*>)|["']use strict["'];?|---)?$`)
)

// openingComments returns the lines of the comments before any code, without their markers.
func openingComments(file, start string) (comments []string) {
	hashIsHeading := strings.EqualFold(path.Ext(file), ".md")
	blockEnd := "" // set inside a block comment
	for line := range strings.Lines(strings.TrimPrefix(start, "\uFEFF")) {
		line = strings.TrimSpace(line)
		opener := blockStart.FindString(line)
		switch {
		case blockEnd != "":
		case opener == "<!--":
			line, blockEnd = line[len(opener):], "-->"
		case opener != "":
			line, blockEnd = line[len("/*"):], "*/"
		case preamble.MatchString(line):
			continue
		case lineComment.MatchString(line) && !hashIsHeading:
			comments = append(comments, lineComment.ReplaceAllString(line, ""))
			continue
		default:
			return comments
		}
		text, code, ended := strings.Cut(line, blockEnd)
		comments = append(comments, strings.TrimLeft(text, "*"))
		if code != "" {
			return comments
		}
		if ended {
			blockEnd = ""
		}
	}
	return comments
}
