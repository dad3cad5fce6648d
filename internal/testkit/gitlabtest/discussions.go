package gitlabtest

import (
	"crypto/sha1" //nolint:gosec // GitLab's name for a file
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"
)

func listDiscussions(c call, _ api.ListMergeRequestDiscussionsOptions) (int, any) {
	var discussions []*api.Discussion
	byID := map[string]*api.Discussion{}
	for _, note := range c.mr.Notes {
		if byID[note.Discussion] == nil {
			byID[note.Discussion] = &api.Discussion{ID: note.Discussion, IndividualNote: note.Type == ""}
			discussions = append(discussions, byID[note.Discussion])
		}
		byID[note.Discussion].Notes = append(byID[note.Discussion].Notes, &note.Note)
	}
	return page(c, discussions)
}

func (s *Server) createDiscussion(c call, options api.CreateMergeRequestDiscussionOptions) (int, any) {
	if isBadBody(options.Body) || options.Position == nil {
		return s.refuse("a thread has no body, or no position")
	}
	var position api.NotePosition
	data, _ := json.Marshal(options.Position)
	_ = json.Unmarshal(data, &position) // the two have the same fields
	fault := c.mr.faultIn(position)
	if fault != "" {
		return s.refuse("%s: %s", fault, data)
	}
	if position.PositionType == "text" && slices.Contains(s.Undisplayable, position.NewPath) {
		return failure(http.StatusBadRequest,
			`400 Bad request - Note {:line_code=>["can't be blank", "must be a valid line code"]}`)
	}
	note := s.addNote(c.mr, Bot, *options.Body, nil)
	note.Type, note.Position, note.Resolvable = api.DiffNote, &position, true
	return http.StatusCreated, api.Discussion{ID: note.Discussion, Notes: []*api.Note{&note.Note}}
}

// faultIn says why GitLab would refuse a position, or would show it in the wrong place. It is "" for a good one.
func (mr *MergeRequest) faultIn(p api.NotePosition) string {
	v := slices.IndexFunc(mr.versions, func(v api.MergeRequestDiffVersion) bool {
		return v.BaseCommitSHA == p.BaseSHA && v.StartCommitSHA == p.StartSHA && v.HeadCommitSHA == p.HeadSHA
	})
	if v < 0 {
		return "the commits are not those of a version"
	}
	diffs := mr.versions[v].Diffs
	file := slices.IndexFunc(diffs, func(d *api.Diff) bool { return d.OldPath == p.OldPath && d.NewPath == p.NewPath })
	if file < 0 {
		return "the paths are not those of a file"
	}
	if p.PositionType == "file" && p.OldLine == 0 && p.NewLine == 0 && p.LineRange == nil {
		return ""
	}
	lines := linesOf(diffs[file])
	at := slices.IndexFunc(lines, func(l api.LinePosition) bool { return l.OldLine == p.OldLine && l.NewLine == p.NewLine })
	if p.PositionType != "text" || at < 0 {
		return "the numbers are not those of a line"
	}
	r := p.LineRange
	if r != nil && (value(r.EndRange) != lines[at] || !slices.Contains(lines[:at], value(r.StartRange))) {
		return "the range does not run from an earlier line to this one"
	}
	return ""
}

// linesOf lists the lines of a file's diff as GitLab names them.
func linesOf(d *api.Diff) (lines []api.LinePosition) {
	var oldLine, newLine int64
	for text := range strings.Lines(d.Diff) {
		code := fmt.Sprintf("%x_%d_%d", sha1.Sum([]byte(d.NewPath)), oldLine, newLine) //nolint:gosec // as above
		switch text[0] {
		case '@':
			fields := strings.Fields(text)
			_, _ = fmt.Sscanf(fields[1], "-%d", &oldLine)
			_, _ = fmt.Sscanf(fields[2], "+%d", &newLine)
		case '+':
			lines = append(lines, api.LinePosition{LineCode: code, Type: "new", NewLine: newLine})
			newLine++
		case '-':
			lines = append(lines, api.LinePosition{LineCode: code, Type: "old", OldLine: oldLine})
			oldLine++
		case ' ':
			lines = append(lines, api.LinePosition{LineCode: code, Type: "old", OldLine: oldLine, NewLine: newLine})
			oldLine++
			newLine++
		}
	}
	return lines
}

func (c call) isInDiscussion(note *Note) bool { return note.Discussion == c.PathValue("discussion") }

func (s *Server) addToDiscussion(c call, options api.AddMergeRequestDiscussionNoteOptions) (int, any) {
	first := c.mr.findNote(c.isInDiscussion)
	if first == nil {
		return notFound("Discussion")
	}
	if isBadBody(options.Body) {
		return s.refuse("a note is empty or too long")
	}
	return http.StatusCreated, s.addNote(c.mr, Bot, *options.Body, first).Note
}

// resolveDiscussion touches each note as an edit does.
func (s *Server) resolveDiscussion(c call, options api.ResolveMergeRequestDiscussionOptions) (int, any) {
	discussion := api.Discussion{ID: c.PathValue("discussion")}
	for _, note := range c.mr.Notes {
		if c.isInDiscussion(note) {
			note.Resolved, note.UpdatedAt = value(options.Resolved), s.now()
			discussion.Notes = append(discussion.Notes, &note.Note)
		}
	}
	if discussion.Notes == nil {
		return notFound("Discussion")
	}
	return http.StatusOK, discussion
}
