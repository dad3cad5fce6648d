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
	git, identical   bool
	pair             string // both names, from the "diff --git" line
	oldName, newName string // from "---" and "+++", prefixes included
}

func (h *header) readGit(s *scanner) {
	h.git, h.pair = true, strings.TrimPrefix(s.text(), "diff --git ")
	s.next()
	for h.readExtended(s.text()) {
		s.next()
	}
	// After a header that is complete without hunks, such lines start another file.
	complete := h.NewBlob == "" && (h.identical || h.OldMode != h.NewMode && h.Kind == "")
	if !complete && s.has("--- ") && s.nextHas("+++ ") {
		h.readNames(s)
	}
}

// readExtended takes one of git's extended header lines.
func (h *header) readExtended(line string) bool {
	var rest string
	is := func(prefix string) (ok bool) {
		if rest, ok = strings.CutPrefix(line, prefix); !strings.HasPrefix(prefix, "rename") && !strings.HasPrefix(prefix, "copy") {
			rest = strings.TrimSpace(rest) // only a name can end in a space
		}
		return ok
	}
	switch {
	case is("old mode "):
		h.OldMode = rest
	case is("new mode "):
		h.NewMode = rest
	case is("new file mode "):
		h.Kind, h.NewMode = Added, rest
	case is("deleted file mode "):
		h.Kind, h.OldMode = Deleted, rest
	case is("rename from "):
		h.Kind, h.OldPath = Renamed, unquote(rest)
	case is("copy from "):
		h.Kind, h.OldPath = Copied, unquote(rest)
	case is("rename to "), is("copy to "):
		h.Path = unquote(rest)
	case is("index "):
		blobs, mode, _ := strings.Cut(rest, " ")
		h.OldBlob, h.NewBlob, _ = strings.Cut(blobs, "..")
		h.OldMode, h.NewMode = cmp.Or(mode, h.OldMode), cmp.Or(mode, h.NewMode)
	case is("Binary files "), is("GIT binary patch"):
		h.Opaque = true
	case is("similarity index "):
		h.identical = rest == "100%"
	case is("dissimilarity index "):
	default:
		return false
	}
	return true
}

func (h *header) readNames(s *scanner) {
	var absent bool
	if h.oldName, absent = sideName(s.text()); absent {
		h.Kind = Added
	}
	s.next()
	if h.newName, absent = sideName(s.text()); absent {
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
	absent = name == devNull || strings.HasPrefix(date, "1970-01-01 ") && strings.Contains(date, "0:00.0") ||
		strings.HasPrefix(date, "1969-12-31 ")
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

// promisesHunks reports whether a header without hunks was cut short.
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

// isEmptyBlob knows the id of the empty file under SHA-1 and under SHA-256.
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
	if _, b, _ = strings.Cut(b, "/"); a == b {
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
