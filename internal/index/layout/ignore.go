package layout

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// IsIgnored reports whether a pattern of a .gitignore covers a file. Exceptions, which start with "!", are not read.
func IsIgnored(repo Repository, file string) bool {
	for dir := range Upward(path.Dir(file)) {
		for line := range strings.Lines(readText(repo, path.Join(dir, ".gitignore"))) {
			pattern := strings.TrimSuffix(strings.TrimSpace(line), "/")
			if pattern == "" || pattern[0] == '#' || pattern[0] == '!' {
				continue
			}
			if !strings.Contains(pattern, "/") {
				pattern = "**/" + pattern
			}
			pattern = strings.TrimPrefix(pattern, "/")
			for covered := range Upward(relative(file, dir)) {
				matched, _ := doublestar.Match(pattern, covered) // a bad pattern matches nothing
				if matched && covered != "." {
					return true
				}
			}
		}
	}
	return false
}
