package eval

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/github"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/review/typed"
)

const largestFile = 64 << 20

// Load reads the cases in a file or a folder: YAML of our own, or the JSON of the
// Martian code-review benchmark or of AACR-Bench. Those two hold no code, which is
// looked for under sources.
func Load(path, sources string, env []string) (*Set, error) {
	set, files := &Set{Name: filepath.Base(path)}, []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		files = nil
		for _, entry := range entries {
			if slices.Contains([]string{".json", ".yml", ".yaml"}, strings.ToLower(filepath.Ext(entry.Name()))) {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
	}
	for _, name := range files {
		data, err := readFile(name)
		switch {
		case err != nil:
		case strings.HasPrefix(filepath.Base(name), "negative_samples"):
			set.Notes = append(set.Notes, filepath.Base(name)+" was left out: its comments are the ones that AACR-Bench judged to be wrong")
		case strings.EqualFold(filepath.Ext(name), ".json"):
			err = set.readPublic(name, data, sources, env)
		default:
			err = set.readOwn(name, data, env)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(set.Cases) == 0 {
		return nil, fmt.Errorf("%s has no case; %s", path, strings.Join(append(set.Notes, "docs/evidence.md gives the formats"), "; "))
	}
	return set, nil
}

func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if len(data) > largestFile {
		return nil, fmt.Errorf("%s is over %d MB, which is the limit", name, largestFile>>20)
	}
	return data, err
}

// publicCase has the fields of both formats.
type publicCase struct {
	URL   string `json:"url"`
	Title string `json:"pr_title"`

	PullURL string `json:"githubPrUrl"`
	Source  string `json:"source_commit"`
	Target  string `json:"target_commit"`

	Comments []struct {
		Comment, Note, Path, Side, Category string
		From                                int `json:"from_line"`
		To                                  int `json:"to_line"`
	}
}

var (
	pullURL    = regexp.MustCompile(`^https://[^/]+/([^/]+/[^/]+)/pull/(\d+)`)
	aacrLenses = map[string]string{"Code Defect": "correctness", "Security Vulnerability": "security", "Performance": "performance", "Maintainability and Readability": "simplicity"}
)

func (s *Set) readPublic(name string, data []byte, sources string, env []string) error {
	var cases []publicCase
	if err := json.Unmarshal([]byte(typed.Text(data)), &cases); err != nil {
		return fmt.Errorf("%s is in neither public format: %w", name, err)
	}
	for i, p := range cases {
		m := pullURL.FindStringSubmatch(cmp.Or(p.PullURL, p.URL))
		if m == nil || github.CheckName(m[1]) != nil {
			return fmt.Errorf("%s: case %d has no pull request in url (Martian) or githubPrUrl (AACR-Bench)", name, i+1)
		}
		if p.PullURL != "" {
			s.addLabelled("labelled by AACR-Bench")
		} else {
			s.addLabelled("labelled by the Martian code-review benchmark")
		}
		c := Case{Name: m[1] + "#" + m[2], Goal: p.Title}
		for _, comment := range p.Comments {
			label := Label{Lens: aacrLenses[comment.Category], Says: cmp.Or(comment.Note, comment.Comment)}
			switch {
			case comment.Path == "":
				s.needsJudge = s.needsJudge || len(c.Labels) == 0
			case comment.Side == "left": // a removed line has no number in a finding
				label.Places = []Place{{File: comment.Path}}
			default:
				label.Places = []Place{{comment.Path, comment.From, max(comment.To, comment.From)}}
			}
			c.Labels = append(c.Labels, label)
		}
		dir := filepath.Join(sources, m[1])
		c.open = func(ctx context.Context) (app.Target, func(), error) { return p.open(ctx, dir, m[2], env) }
		s.Cases = append(s.Cases, c)
	}
	return nil
}

// open takes the commits from a clone, or else a saved diff. It never fetches.
func (p publicCase) open(ctx context.Context, dir, number string, env []string) (app.Target, func(), error) {
	want := filepath.Join(dir, number+".diff")
	if forge.IsCommit(p.Source) && forge.IsCommit(p.Target) {
		want += ", or a clone there with both commits"
		if repo, err := git.Open(ctx, dir, env); err == nil {
			if source, _, err := repo.Range(ctx, p.Source+"..."+p.Target); err == nil {
				return app.Target{Source: source, Kind: source.Kind}, repo.Close, nil
			}
			repo.Close()
		}
	}
	patch, err := readFile(filepath.Join(dir, number+".diff"))
	if err != nil {
		return app.Target{}, nil, fmt.Errorf("its code is not at hand; it needs %s", want)
	}
	return app.Patch(number+".diff", bytes.NewReader(patch), nil), func() {}, nil
}
