package eval

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxFileSize = 64 << 20

// Load reads the cases in a file or a folder: YAML of our own, or the JSON of the
// Martian code-review benchmark or of AACR-Bench. Those two hold no code, which is
// looked for under sources.
func Load(path, sources string, env []string) (*Set, error) {
	set := &Set{Name: filepath.Base(path)}
	for _, name := range listCaseFiles(path) {
		data, err := readFile(name)
		if err != nil {
			return nil, err
		}
		switch {
		case strings.HasPrefix(filepath.Base(name), "negative_samples"):
			set.Notes = append(set.Notes,
				filepath.Base(name)+" was left out: its comments are the ones that AACR-Bench judged to be wrong")
		case strings.EqualFold(filepath.Ext(name), ".json"):
			err = set.readPublicFormat(name, data, sources, env)
		default:
			err = set.readOwnFormat(name, data, env)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(set.Cases) == 0 {
		hints := slices.Concat(set.Notes, []string{"docs/evidence.md gives the formats"})
		return nil, fmt.Errorf("%s has no case; %s", path, strings.Join(hints, "; "))
	}
	return set, nil
}

// listCaseFiles returns the JSON and YAML files in a folder. Any other path is taken for one file.
func listCaseFiles(path string) []string {
	entries, err := os.ReadDir(path)
	if err != nil {
		return []string{path}
	}
	var files []string
	for _, entry := range entries {
		if slices.Contains([]string{".json", ".yml", ".yaml"}, strings.ToLower(filepath.Ext(entry.Name()))) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files
}

func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is over %d MB, which is the limit", name, maxFileSize>>20)
	}
	return data, err
}
