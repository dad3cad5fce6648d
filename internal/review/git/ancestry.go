package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lensgate/lensgate/diff"
)

// A PastCommit is a commit with its whole message.
type PastCommit struct {
	ID      string
	Parents []string
	At      time.Time
	Message string
}

// Subject is the first line of the message.
func (c *PastCommit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// Ancestry returns tip and all its ancestors, newest first. No commit comes after one of its parents.
func (r *Repo) Ancestry(ctx context.Context, tip string) ([]*PastCommit, error) {
	out, err := r.run(ctx, "rev-list", "--date-order", "--encoding=UTF-8", "--format=%x00%H%x00%P%x00%ct%x00%B%x00", tip, "--")
	var commits []*PastCommit
	for fields := range slices.Chunk(strings.Split(out, "\x00"), 5) {
		if len(fields) < 5 {
			break
		}
		seconds, _ := strconv.ParseInt(fields[3], 10, 64)
		commits = append(commits, &PastCommit{
			ID: fields[1], Parents: strings.Fields(fields[2]), At: time.Unix(seconds, 0).UTC(),
			Message: strings.TrimSpace(strings.ReplaceAll(diff.Text(fields[4]), "\r\n", "\n")),
		})
	}
	return commits, err
}

// Parents returns a commit's parents. The oldest commits of a shallow clone have none.
func (r *Repo) Parents(ctx context.Context, commit string) ([]string, error) {
	out, err := r.run(ctx, "rev-parse", commit+"^@")
	return strings.Fields(out), err
}

// IsShallow reports whether the clone lacks its older history.
func (r *Repo) IsShallow(ctx context.Context) bool {
	out, _ := r.run(ctx, "rev-parse", "--is-shallow-repository")
	return out == "true"
}

// VisitDiff shows visit each file that differs between two commits. Unlike a [Source], it lists neither tree.
func (r *Repo) VisitDiff(ctx context.Context, from, to string, visit func(*diff.File) error) error {
	_, err := r.diff(ctx, []string{"diff-tree", "-r", from, to}, visit)
	return err
}
