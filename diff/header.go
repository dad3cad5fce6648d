package diff

import (
	"cmp"
	"strconv"
	"strings"
)

const devNull = "/dev/null"

// header collects the lines that precede a file's hunks.
type header struct {
	File
	git              bool   // it began with "diff --git"
	identical        bool   // git gave a similarity of 100%
	pair             string // both names, from the "diff --git" line
	oldName, newName string // from "---" and "+++", prefixes included
}

func (h *header) readGit(s *scanner) {
	h.git, h.pair = true, strings.TrimPrefix(s.text(), "diff --git ")
	s.next()
	for h.readExtended(s.text()) {
		s.next()
	}
	// A pure rename or change of mode has no hunks, so "---" and "+++" lines after it start another file.
	onlyModeChanges := h.OldMode != h.NewMode && h.Kind == ""
	complete := h.NewBlob == "" && (h.identical || onlyModeChanges)
	if !complete && s.startsWith("--- ") && s.nextStartsWith("+++ ") {
		h.readNames(s)
	}
}

// readExtended reads one of git's extended header lines, and reports whether the line was one.
func (h *header) readExtended(line string) bool {
	keyword, rest := cutKeyword(line)
	value := strings.TrimSpace(rest) // Names are taken from rest, since they can end in a space.
	switch keyword {
	case "old mode ":
		h.OldMode = value
	case "new mode ":
		h.NewMode = value
	case "new file mode ":
		h.Kind, h.NewMode = Added, value
	case "deleted file mode ":
		h.Kind, h.OldMode = Deleted, value
	case "rename from ":
		h.Kind, h.OldPath = Renamed, unquote(rest)
	case "copy from ":
		h.Kind, h.OldPath = Copied, unquote(rest)
	case "rename to ", "copy to ":
		h.Path = unquote(rest)
	case "index ":
		blobs, mode, _ := strings.Cut(value, " ")
		h.OldBlob, h.NewBlob, _ = strings.Cut(blobs, "..")
		h.OldMode, h.NewMode = cmp.Or(mode, h.OldMode), cmp.Or(mode, h.NewMode)
	case "Binary files ", "GIT binary patch":
		h.Opaque = true
	case "similarity index ":
		h.identical = value == "100%"
	}
	return keyword != ""
}

var extendedKeywords = []string{
	"old mode ", "new mode ", "new file mode ", "deleted file mode ", "rename from ", "copy from ", "rename to ", "copy to ",
	"index ", "Binary files ", "GIT binary patch", "similarity index ", "dissimilarity index ",
}

// cutKeyword splits an extended header line after its keyword. For any other line the keyword is "".
func cutKeyword(line string) (keyword, rest string) {
	for _, keyword := range extendedKeywords {
		if rest, ok := strings.CutPrefix(line, keyword); ok {
			return keyword, rest
		}
	}
	return "", line
}

func (h *header) readNames(s *scanner) {
	var absent bool
	h.oldName, absent = sideName(s.text())
	if absent {
		h.Kind = Added
	}
	s.next()
	h.newName, absent = sideName(s.text())
	if absent {
		h.Kind = Deleted
	}
	s.next()
}

// sideName reads a "---" or "+++" line. diff -N dates a missing file at the
// epoch, in the local time zone.
func sideName(line string) (name string, absent bool) {
	name, date, ended := strings.Cut(line[len("--- "):], "\t")
	if !ended { // a name that has spaces of its own is ended by a tab
		name = strings.TrimRight(name, " ")
	}
	isEpoch := strings.HasPrefix(date, "1970-01-01 ") && strings.Contains(date, "0:00.0") ||
		strings.HasPrefix(date, "1969-12-31 ")
	absent = name == devNull || isEpoch
	return unquote(name), absent
}

func (h *header) readBinaryNotice(s *scanner) {
	names := strings.TrimSuffix(strings.TrimPrefix(s.text(), "Binary files "), " differ")
	h.oldName, h.newName, _ = strings.Cut(names, " and ")
	h.Opaque = true
	s.next()
}

func (h *header) file() *File {
	f := h.File
	f.Kind = cmp.Or(f.Kind, Modified)
	f.Path = Text(cmp.Or(f.Path, nameFromPair(h.pair), h.nameFromSides()))
	f.OldPath = Text(f.OldPath)
	if strings.Trim(f.OldBlob, "0") == "" {
		f.OldBlob = ""
	}
	if strings.Trim(f.NewBlob, "0") == "" {
		f.NewBlob = ""
	}
	return &f
}

// promisesHunks reports whether hunks must follow the header. If none do, the patch was cut short.
func (h *header) promisesHunks() bool {
	switch {
	case h.Opaque:
		return false
	case h.newName != "":
		return true
	case h.Kind == Added:
		return !isEmptyBlob(h.NewBlob)
	case h.Kind == Deleted:
		return !isEmptyBlob(h.OldBlob)
	}
	return h.OldBlob != h.NewBlob || h.Path == "" && h.OldMode == h.NewMode
}

// isEmptyBlob reports whether an id is that of the empty file, under SHA-1 or SHA-256.
func isEmptyBlob(id string) bool {
	return strings.HasPrefix(id, "e69de29") || strings.HasPrefix(id, "473a0f4")
}

// nameFromPair splits "a/NAME b/NAME". A name may hold spaces, so the split is
// the one that leaves the same name on both sides.
func nameFromPair(pair string) string {
	const longestPair = 16 << 10
	if len(pair) > longestPair {
		return ""
	}
	for i, c := range []byte(pair) {
		if c == ' ' {
			if name := commonName(unquote(pair[:i]), unquote(pair[i+1:])); name != "" {
				return name
			}
		}
	}
	return ""
}

// commonName returns the path that two names share, with or without one
// leading directory each.
func commonName(a, b string) string {
	if a == b {
		return a
	}
	_, a, _ = strings.Cut(a, "/")
	_, b, _ = strings.Cut(b, "/")
	if a == b {
		return a
	}
	return ""
}

func (h *header) nameFromSides() string {
	switch {
	case h.newName == devNull:
		return strings.TrimPrefix(h.oldName, "a/")
	case h.oldName == devNull, h.git:
		return strings.TrimPrefix(h.newName, "b/")
	}
	return strings.TrimPrefix(cmp.Or(commonName(h.oldName, h.newName), h.newName), "./")
}

// unquote undoes git's C-style quoting.
func unquote(name string) string {
	if len(name) < 2 || name[0] != '"' || name[len(name)-1] != '"' {
		return name
	}
	if plain, err := strconv.Unquote(Text(name)); err == nil {
		return plain
	}
	return name
}
