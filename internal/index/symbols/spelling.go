package symbols

import "strings"

// This file finds code by how a name is spelt, for where the index has no link.

// Owner is the qualified name of the type that the symbol is a member of, or "".
func (s Symbol) Owner() string { return outerPart(s.Name()) }

// SeenFrom reports whether code in a file could mean the symbol.
func (s Symbol) SeenFrom(f *File) bool {
	return s.File.SameFamily(f) && (s.File == f || !s.isFilePrivate())
}

// SameFamily reports whether two files are in languages that can import each other.
func (f *File) SameFamily(other *File) bool { return f.lang.Family == other.lang.Family }

// IsFullyLinked reports whether the file's language declares every member, so that the index links nearly all its names.
func (f *File) IsFullyLinked() bool { return f.lang.Closed }

// Content returns the text of the file, which is empty if it can no longer be read.
func (f *File) Content() string { return string(f.text()) }

// FilesWith returns, for each of the words, the files whose code has it as a name.
// It passes over the view once, and unpacks nothing.
func (v *View) FilesWith(words map[string]bool) map[string][]*File {
	found := map[string][]*File{}
	for _, f := range v.Files() {
		for name := range strings.SplitSeq(f.Names, "\x00") {
			word := lastPart(name)
			if !words[word] {
				continue
			}
			have := found[word]
			if len(have) == 0 || have[len(have)-1] != f {
				found[word] = append(have, f)
			}
		}
	}
	return found
}
