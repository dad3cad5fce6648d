package decode

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lensgate/lensgate/diff"
)

// largestFile is the most of one file that is held in memory to be decoded.
const largestFile = 64 << 20

// Tree returns a tree whose files read as their hunks do after [File]. It is nil if raw is.
func Tree(raw diff.Tree) diff.Tree {
	if raw == nil {
		return nil
	}
	return tree{raw}
}

type tree struct{ diff.Tree }

func (t tree) Read(file string, limit int) ([]byte, error) {
	data, err := t.Tree.Read(file, limit)
	if err != nil {
		return nil, err
	}
	_, isWide := wideEncodingOf(data)
	isPlain := utf8.Valid(data) || slices.Contains(data, 0)
	if isPlain && !isWide && !IsNotebook(file) {
		return data, nil
	}
	if len(data) == limit { // The encoding is guessed from the whole file, since its start alone may suggest another.
		data, err = t.Tree.Read(file, max(limit, largestFile))
		if err != nil {
			return nil, err
		}
	}
	text := Bytes(data).Content
	if IsNotebook(file) {
		text = strings.Join(notebookView(text).lines, "")
	}
	return []byte(text[:min(len(text), limit)]), nil
}

// Blobs returns the id of each regular file, if the tree knows them.
func (t tree) Blobs() (map[string]string, error) {
	if known, ok := t.Tree.(interface {
		Blobs() (map[string]string, error)
	}); ok {
		return known.Blobs()
	}
	return nil, nil
}

// IsUnicode reports whether a file is stored in UTF-8, UTF-16 or UTF-32. The tree may be one from [Tree].
func IsUnicode(files diff.Tree, file string) bool {
	if decoded, ok := files.(tree); ok {
		files = decoded.Tree
	}
	data, err := files.Read(file, largestFile)
	_, isWide := wideEncodingOf(data)
	return err == nil && (isWide || utf8.Valid(data))
}
