package eval

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/github"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/review/typed"
)

// A publicCase has the fields of both public formats: first the Martian benchmark's, and then AACR-Bench's.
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
	aacrLenses = map[string]string{
		"Code Defect":                     "correctness",
		"Security Vulnerability":          "security",
		"Performance":                     "performance",
		"Maintainability and Readability": "simplicity",
	}
)

func (s *Set) readPublicFormat(name string, data []byte, sources string, env []string) error {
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
		repository, number := m[1], m[2]
		c := Case{Name: repository + "#" + number, Goal: p.Title}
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
		dir := filepath.Join(sources, repository)
		c.open = func(ctx context.Context) (app.Target, func(), error) { return p.open(ctx, dir, number, env) }
		s.Cases = append(s.Cases, c)
	}
	return nil
}

// open takes the commits from a clone, or else a saved diff. It never fetches.
func (p publicCase) open(ctx context.Context, dir, number string, env []string) (app.Target, func(), error) {
	want := filepath.Join(dir, number+".diff")
	if forge.IsCommit(p.Source) && forge.IsCommit(p.Target) {
		want += ", or a clone there with both commits"
		repo, err := git.Open(ctx, dir, env)
		if err == nil {
			source, _, err := repo.Range(ctx, p.Source+"..."+p.Target)
			if err == nil {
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
