package skip

import (
	"path"
	"slices"
	"strings"
)

type attributeLine struct {
	pattern string
	words   []string
}

// attribute looks a boolean attribute up in the .gitattributes files.
// The deepest file wins, and within it the last line.
func (r *Rules) attribute(file, name string) (value, stated bool) {
	for dir := path.Dir(file); r.Attributes != nil; dir = path.Dir(dir) {
		for _, line := range slices.Backward(r.attributesIn(dir)) {
			if !matchFile(line.pattern, strings.TrimPrefix(file, dir+"/")) {
				continue
			}
			for _, word := range slices.Backward(line.words) {
				switch word {
				case name, name + "=true":
					return true, true
				case "-" + name, name + "=false":
					return false, true
				case "!" + name:
					return false, false
				}
			}
		}
		if dir == "." || dir == "/" {
			break
		}
	}
	return false, false
}

func (r *Rules) attributesIn(dir string) []attributeLine {
	if lines, ok := r.attributes[dir]; ok {
		return lines
	}
	const limit = 1 << 20
	text, _ := r.Attributes.Read(path.Join(dir, ".gitattributes"), limit) // If it cannot be read, no file is skipped by it.
	var lines []attributeLine
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		words := strings.Fields(line)
		if strings.Contains(line, "linguist-") && len(words) > 1 && words[0][0] != '#' {
			lines = append(lines, attributeLine{words[0], words[1:]})
		}
	}
	if r.attributes == nil {
		r.attributes = map[string][]attributeLine{}
	}
	r.attributes[dir] = lines
	return lines
}
