package hindsight

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/index/language"
)

// A codeReader tells code from comments in the lines of one side of a hunk. It goes by
// simple patterns and no parser, since a hunk may start anywhere.
type codeReader struct {
	lineComment, blockStart, blockEnd string
	keepsIndent, inBlock              bool
}

var hashCommented = strings.Fields("Docker Elixir Julia Make Perl PowerShell R Ruby Shell Terraform TOML YAML")

func newCodeReader(file string) *codeReader {
	name := language.Of(file)
	switch {
	case name == "Python":
		return &codeReader{lineComment: "#", blockStart: `"""`, blockEnd: `"""`, keepsIndent: true}
	case slices.Contains(hashCommented, name):
		return &codeReader{lineComment: "#"}
	case slices.Contains([]string{"Haskell", "Lua", "SQL"}, name):
		return &codeReader{lineComment: "--"}
	}
	return &codeReader{lineComment: "//", blockStart: "/*", blockEnd: "*/"}
}

// next returns the code of the next line, without comments and without the white space that has no meaning.
func (r *codeReader) next(line string) string {
	code := strings.TrimSpace(line)
	if r.blockStart != "" && !r.inBlock {
		code, r.inBlock = strings.CutPrefix(code, r.blockStart)
	}
	// A block comment may have started above the hunk, and then only its leading stars show it.
	hasLeadingStar := code == "*" || code == "*/" || strings.HasPrefix(code, "* ")
	if r.blockEnd == "*/" && hasLeadingStar && !r.inBlock {
		return ""
	}
	if r.inBlock {
		_, rest, ended := strings.Cut(code, r.blockEnd)
		code = rest
		r.inBlock = !ended
	}
	code, _, _ = strings.Cut(" "+code, " "+r.lineComment)
	code = strings.Join(strings.Fields(code), "")
	if r.keepsIndent && code != "" {
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		return indent + code
	}
	return code
}
