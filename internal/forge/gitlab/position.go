package gitlab

import (
	"context"
	"crypto/sha1" //nolint:gosec // GitLab names a file by this digest, which guards nothing
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/lensgate/lensgate/internal/forge"
)

// A diffLine is a line of a diff. On the side that lacks it, its number is that of the next line there.
type diffLine struct {
	op       byte // '+', '-' or ' '
	old, new int
}

// A hunk is the lines of one part of a diff, and the spans that they cover.
type hunk struct {
	forge.Hunk
	lines []diffLine
}

var hunkStart = regexp.MustCompile(`^@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@`)

// parseHunks numbers the lines of one file's diff as GitLab does.
func parseHunks(patch string) []hunk {
	var hunks []hunk
	for text := range strings.Lines(patch) {
		m := hunkStart.FindStringSubmatch(text)
		if m != nil {
			oldStart, _ := strconv.Atoi(m[1]) // the pattern allows only numbers that fit
			newStart, _ := strconv.Atoi(m[2])
			hunks = append(hunks, hunk{Hunk: forge.Hunk{
				Old: forge.Span{First: oldStart, Last: oldStart - 1}, New: forge.Span{First: newStart, Last: newStart - 1},
			}})
			continue
		}
		op := text[0]
		if len(hunks) == 0 || op != '+' && op != '-' && op != ' ' {
			continue
		}
		h := &hunks[len(hunks)-1]
		h.lines = append(h.lines, diffLine{op: op, old: h.Old.Last + 1, new: h.New.Last + 1})
		if op != '+' {
			h.Old.Last++
		}
		if op != '-' {
			h.New.Last++
		}
	}
	return hunks
}

// find returns a line of the base, if old is set, or of the head.
func (h hunk) find(number int, old bool) (diffLine, bool) {
	i := slices.IndexFunc(h.lines, func(l diffLine) bool {
		if old {
			return l.op != '+' && l.old == number
		}
		return l.op != '-' && l.new == number
	})
	if i < 0 {
		return diffLine{}, false
	}
	return h.lines[i], true
}

// numbers returns a line's numbers as a position wants them: only for the sides that have the line.
func (l diffLine) numbers() (oldLine, newLine *int64) {
	if l.op != '+' {
		oldLine = new(int64(l.old))
	}
	if l.op != '-' {
		newLine = new(int64(l.new))
	}
	return oldLine, newLine
}

// rangeEnd describes the first or the last line of a range.
func (l diffLine) rangeEnd(file string) *api.LinePositionOptions {
	code := fmt.Sprintf("%x_%d_%d", sha1.Sum([]byte(file)), l.old, l.new) //nolint:gosec // as above
	end := &api.LinePositionOptions{LineCode: &code, Type: new("old")}
	if l.op == '+' {
		end.Type = new("new")
	}
	end.OldLine, end.NewLine = l.numbers()
	return end
}

// A version is a merge request's diff at one head.
type version struct {
	base, start, head string
	files             []api.MergeRequestDiff
}

func (c *Client) newestFiles(ctx context.Context, number int) ([]api.MergeRequestDiff, error) {
	return list[api.MergeRequestDiff](ctx, c, c.path("merge_requests/%d/diffs", number), nil)
}

// Hunks implements [forge.Threads]. A file over GitLab's limits has none.
func (c *Client) Hunks(ctx context.Context, number int) (map[string][]forge.Hunk, error) {
	files, err := c.newestFiles(ctx, number)
	hunks := map[string][]forge.Hunk{}
	for _, file := range files {
		for _, h := range parseHunks(file.Diff) {
			hunks[file.NewPath] = append(hunks[file.NewPath], h.Hunk)
		}
	}
	return hunks, err
}

func (c *Client) versionAt(ctx context.Context, number int, head string) (version, error) {
	versions, err := c.versions(ctx, number)
	if err != nil {
		return version{}, err
	}
	i := slices.IndexFunc(versions, func(v api.MergeRequestDiffVersion) bool { return v.HeadCommitSHA == head })
	if i < 0 {
		return version{}, fmt.Errorf("%w: merge request %d has never been at %.12s; push that commit first",
			forge.ErrRejected, number, head)
	}
	v := version{base: versions[i].BaseCommitSHA, start: versions[i].StartCommitSHA, head: head}
	if i == 0 {
		v.files, err = c.newestFiles(ctx, number)
		return v, err
	}
	path := c.path("merge_requests/%d/versions/%d", number, versions[i].ID)
	older, err := get[struct{ Diffs []api.MergeRequestDiff }](ctx, c, path, nil)
	v.files = older.Diffs
	return v, err
}

// position returns where a remark goes. Its lines must all be in one hunk.
func (v version) position(remark forge.LineRemark) (*api.PositionOptions, error) {
	for _, file := range v.files {
		if file.NewPath != remark.File {
			continue
		}
		for _, h := range parseHunks(file.Diff) {
			last, hasLast := h.find(remark.Line, remark.Old)
			first, hasFirst := h.find(remark.Start, remark.Old)
			if !hasLast || remark.Start != 0 && (!hasFirst || remark.Start > remark.Line) {
				continue
			}
			p := &api.PositionOptions{
				PositionType: new("text"), BaseSHA: &v.base, StartSHA: &v.start, HeadSHA: &v.head,
				OldPath: &file.OldPath, NewPath: &file.NewPath,
			}
			p.OldLine, p.NewLine = last.numbers()
			if remark.Start != 0 && first != last {
				p.LineRange = &api.LineRangeOptions{Start: first.rangeEnd(file.NewPath), End: last.rangeEnd(file.NewPath)}
			}
			return p, nil
		}
	}
	return nil, fmt.Errorf("%w: GitLab's diff does not show the lines up to %s:%d in one hunk",
		forge.ErrRejected, remark.File, remark.Line)
}
