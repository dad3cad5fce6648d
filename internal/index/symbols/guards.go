package symbols

import (
	"regexp"
	"slices"
	"strings"
)

// This file recognises a use that does no harm when its name is gone.

var (
	fixtureFolder = regexp.MustCompile(`(?i)(^|/)(_*(test[-_]?)?fixtures?_*|__snapshots__)/`)
	expectedError = regexp.MustCompile(`@ts-(expect-error|ignore)\b`)
	pythonGuard   = regexp.MustCompile(`\bhasattr\(|\b__version__\b|` +
		`\b(except|raises|assertRaises\w*|suppress)\b.*\b(Import|Attribute|Name)Error\b`)
	catchAll    = regexp.MustCompile(`^except\s*(:|(Base)?Exception\b)`)
	laterClause = regexp.MustCompile(`^(else|elif|except|finally)\b`)
)

// probes matches, by family, code that asks whether NAME is there, or falls back on it.
var probes = map[string]string{
	"javascript": `\.NAME\s*(\?|\|\||&&|[!=]==?\s*(undefined|null)\b|\)\.(toBeUndefined|not\.toBeDefined))|` +
		`(\?\?|\|\|)\s*[\w.]+\.NAME\s*[;,)\r\n]|\bif\s*\(!?[\w.]+\.NAME\)|\btypeof\s+([\w.]+\.)?NAME\s*[!=]=|['"]NAME['"]\s+in\b`,
	"python": `\b(has|get)attr\([\w.]+,\s*['"]NAME['"]`,
}

// isFixture reports whether a file is data for a test, which may be outdated on purpose.
func (f *File) isFixture() bool {
	return strings.Contains("/"+f.Path, "/testdata/") || f.isScript() && fixtureFolder.MatchString(f.Path)
}

// probesFor reports whether a file asks anywhere if a name is there.
func (f *File) probesFor(name string) bool {
	if !f.isScript() {
		return false
	}
	pattern := strings.ReplaceAll(probes[f.lang.Family], "NAME", regexp.QuoteMeta(name))
	return regexp.MustCompile(pattern).Match(f.code())
}

// isGuarded reports whether a line is expected to fail, or runs only after a check.
func (f *File) isGuarded(line int) bool {
	if f.lang.Family != "python" {
		return f.isScript() && expectedError.MatchString(f.Line(line-1))
	}
	around := append(f.clausesAround(line), strings.TrimSpace(f.Line(line)))
	isImport := slices.ContainsFunc(around, func(text string) bool { return strings.HasPrefix(text, "from ") })
	return slices.ContainsFunc(around, func(text string) bool {
		return pythonGuard.MatchString(text) || isImport && catchAll.MatchString(text)
	})
}

// clausesAround returns the first line of every clause of the Python statements that hold a line.
func (f *File) clausesAround(line int) (clauses []string) {
	_, depth := f.splitIndent(line)
	for n := line - 1; n > 0 && depth > 0; n-- {
		text, indent := f.splitIndent(n)
		if text != "" && indent < depth {
			clauses = append(clauses, f.clausesWith(n)...)
			depth = indent
		}
	}
	return clauses
}

// clausesWith returns the clause on a line and the others of its statement, as an "except" for its "try".
func (f *File) clausesWith(line int) []string {
	first, depth := f.splitIndent(line)
	clauses := []string{first}
	for n := line - 1; n > 0 && laterClause.MatchString(first); n-- {
		text, indent := f.splitIndent(n)
		if text != "" && indent <= depth {
			first = text
			clauses = append(clauses, text)
		}
	}
	for n := line + 1; n <= len(f.lines); n++ {
		text, indent := f.splitIndent(n)
		if text == "" || indent > depth {
			continue
		}
		if indent < depth || !laterClause.MatchString(text) {
			break
		}
		clauses = append(clauses, text)
	}
	return clauses
}

// splitIndent splits a line of Python from its indentation. A comment has no text.
func (f *File) splitIndent(line int) (text string, indent int) {
	whole := strings.TrimPrefix(f.Line(line), "\ufeff")
	text = strings.TrimLeft(whole, " \t")
	if strings.HasPrefix(text, "#") {
		return "", 0
	}
	return text, len(whole) - len(text)
}
