package hindsight

import (
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/index/language"
)

// A codeReader tells code from comments in the lines of one side of a hunk. It goes by
// their looks alone, since a hunk may start anywhere.
type codeReader struct {
	lineComment, blockStart, blockEnd string
	keepsIndent, inBlock              bool
}

var hashCommented = strings.Fields("Docker Elixir Julia Make Perl PowerShell R Ruby Shell Terraform TOML YAML")

func newCodeReader(file string) *codeReader {
	switch name := language.Of(file); {
	case name == "Python":
		return &codeReader{lineComment: "#", blockStart: `"""`, blockEnd: `"""`, keepsIndent: true}
	case slices.Contains(hashCommented, name):
		return &codeReader{lineComment: "#"}
	case slices.Contains([]string{"Haskell", "Lua", "SQL"}, name):
		return &codeReader{lineComment: "--"}
	}
	return &codeReader{lineComment: "//", blockStart: "/*", blockEnd: "*/"}
}

// next returns the code of the next line, with only such white space as has a meaning.
func (r *codeReader) next(line string) string {
	code := strings.TrimSpace(line)
	if r.blockStart != "" && !r.inBlock {
		code, r.inBlock = strings.CutPrefix(code, r.blockStart)
	}
	// The block may have started above the hunk.
	if r.blockEnd == "*/" && (code == "*" || code == "*/" || strings.HasPrefix(code, "* ")) && !r.inBlock {
		return ""
	}
	if r.inBlock {
		_, rest, ended := strings.Cut(code, r.blockEnd)
		code, r.inBlock = rest, !ended
	}
	code, _, _ = strings.Cut(" "+code, " "+r.lineComment)
	code = strings.Join(strings.Fields(code), "")
	if r.keepsIndent && code != "" {
		return line[:len(line)-len(strings.TrimLeft(line, " \t"))] + code
	}
	return code
}
