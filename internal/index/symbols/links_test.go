package symbols

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/index/syntax"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// files is a tree in memory.
type files map[string]string

func (f files) Paths() ([]string, error) { return slices.Sorted(maps.Keys(f)), nil }

func (f files) Read(name string, limit int) ([]byte, error) {
	text, ok := f[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(text[:min(limit, len(text))]), nil
}

func (f files) Blobs() (map[string]string, error) {
	ids := map[string]string{}
	for name, text := range f {
		ids[name] = fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	}
	return ids, nil
}

var expectation = regexp.MustCompile(`(?://|#) => (.*)`)

// Each file of testdata is a repository. A line that ends in "=> a.ts:f b.ts:g" links to
// just those definitions in other files, and one that ends in "=> nothing" to none.
func TestNamesLinkToWhatTheyMean(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, archive := range archives {
		for saved, save := range map[string]func(string) string{
			"plain":             func(text string) string { return text },
			"with BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			t.Run(filepath.Base(archive)+" "+saved, func(t *testing.T) { checkLinks(t, archive, save) })
		}
	}
}

func checkLinks(t *testing.T, archive string, save func(string) string) {
	if !syntax.TreeSitter {
		t.Skip("this build has no cgo")
	}
	parsed, err := txtar.ParseFile(archive)
	if err != nil {
		t.Fatal(err)
	}
	tree := files{}
	var changed []*diff.File
	for _, f := range parsed.Files {
		tree[f.Name] = save(string(f.Data))
		changed = append(changed, &diff.File{Path: f.Name, Kind: diff.Modified})
	}
	index, err := Build(t.Context(), tree, tree, changed, nil)
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, f := range parsed.Files {
		for i, line := range strings.Split(string(f.Data), "\n") {
			m := expectation.FindStringSubmatch(line)
			if m == nil {
				continue
			}
			want := slices.Sorted(strings.FieldsSeq(strings.TrimSuffix(m[1], "nothing")))
			got := linksToOtherFiles(index.Head.File(f.Name), i+1)
			assert.Equal(t, f.Name+": "+line, strings.Join(got, " "), strings.Join(want, " "))
			checked++
		}
	}
	assert.Equal(t, "some line has an expectation", checked > 0, true)
}

func linksToOtherFiles(f *File, line int) (targets []string) {
	for _, link := range f.Links(line, line) {
		if link.To.File != f {
			targets = append(targets, link.To.File.Path+":"+link.To.Name())
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}
