package gitlabtest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"
)

// A Note is one, with what only GraphQL or a discussion's listing tells of it.
type Note struct {
	api.Note
	Discussion string
	Edited     bool
	Awards     []api.AwardEmoji
}

// quickAction has some of GitLab's. It spares no fence, since versions differ over where one ends.
var quickAction = regexp.MustCompile(`(?im)^/(merge|approve|close|assign|label|title|draft|lock|shrug)( .*)?(\s*\n|$)`)

// runQuickActions records the actions in a text, and returns what GitLab keeps of it.
func (s *Server) runQuickActions(text string) string {
	text = quickAction.ReplaceAllStringFunc(strings.ReplaceAll(text, "\r", ""), func(action string) string {
		s.Ran = append(s.Ran, strings.TrimSpace(action))
		return ""
	})
	return strings.TrimRight(text, " \t\n")
}

// addNote adds to a discussion, or starts one if that is nil.
func (s *Server) addNote(mr *MergeRequest, login, body string, discussion *Note) *Note {
	at := s.now()
	note := &Note{Note: api.Note{
		ID: s.newID(), Body: s.runQuickActions(body), Author: api.NoteAuthor{ID: userID(login), Username: login},
		CreatedAt: at, UpdatedAt: at,
	}}
	note.Discussion = fmt.Sprintf("%.20x", sha256.Sum256(fmt.Append(nil, note.ID)))
	if discussion != nil {
		note.Discussion, note.Type, note.Position = discussion.Discussion, discussion.Type, discussion.Position
	}
	mr.Notes = append(mr.Notes, note)
	return note
}

// Say writes a note as someone, in the discussion of another unless that is 0.
func (s *Server) Say(number int, thread int64, login, body string) (note *Note) {
	s.Edit(func() {
		mr := s.MergeRequests[number]
		note = s.addNote(mr, login, body, mr.Note(thread))
	})
	return note
}

// React gives a note someone's reaction.
func (s *Server) React(note *Note, login, name string) {
	s.Edit(func() {
		note.Awards = append(note.Awards, api.AwardEmoji{ID: s.newID(), Name: name, User: *user(login)})
		note.UpdatedAt = s.now()
	})
}

// Note returns a note, or nil.
func (mr *MergeRequest) Note(id int64) *Note {
	return mr.findNote(func(note *Note) bool { return note.ID == id })
}

func (mr *MergeRequest) findNote(wanted func(*Note) bool) *Note {
	i := slices.IndexFunc(mr.Notes, wanted)
	if i >= 0 {
		return mr.Notes[i]
	}
	return nil
}

// Notes returns a copy of a merge request's notes, oldest first.
func (s *Server) Notes(number int) (notes []Note) {
	s.Edit(func() {
		for _, note := range s.MergeRequests[number].Notes {
			notes = append(notes, *note)
		}
	})
	return notes
}

func isBadBody(body *string) bool {
	return strings.TrimSpace(value(body)) == "" || len(*body) > 1_000_000
}

func listNotes(c call, _ api.ListMergeRequestNotesOptions) (int, any) {
	var notes []api.Note
	for _, note := range c.mr.Notes {
		notes = append(notes, note.Note)
	}
	if c.FormValue("sort") != "asc" {
		slices.Reverse(notes)
	}
	return page(c, notes)
}

func (s *Server) createNote(c call, options api.CreateMergeRequestNoteOptions) (int, any) {
	if isBadBody(options.Body) {
		return s.refuse("a note is empty or too long")
	}
	return http.StatusCreated, s.addNote(c.mr, Bot, *options.Body, nil).Note
}

func (s *Server) updateNote(c call, options api.UpdateMergeRequestNoteOptions) (int, any) {
	note := c.mr.Note(c.number("note"))
	switch {
	case note == nil:
		return notFound("Note")
	case note.Author.Username != Bot:
		return failure(http.StatusForbidden, "403 Forbidden")
	case isBadBody(options.Body):
		return s.refuse("a note is empty or too long")
	}
	note.Body, note.UpdatedAt, note.Edited = s.runQuickActions(*options.Body), s.now(), true
	return http.StatusOK, note.Note
}

func deleteNote(c call, _ nothing) (int, any) {
	i := slices.Index(c.mr.Notes, c.mr.Note(c.number("note")))
	if i < 0 {
		return notFound("Note")
	}
	c.mr.Notes = slices.Delete(c.mr.Notes, i, i+1)
	return http.StatusNoContent, nil
}

// award touches a note as an edit does.
func (s *Server) award(c call, options api.CreateAwardEmojiOptions) (int, any) {
	awards := &c.mr.Awards
	if c.PathValue("note") != "" {
		note := c.mr.Note(c.number("note"))
		if note == nil {
			return notFound("Note")
		}
		awards, note.UpdatedAt = &note.Awards, s.now()
	}
	switch {
	case !slices.Contains([]string{"eyes", "thumbsup", "thumbsdown", "confused"}, options.Name):
		return s.refuse("the emoji %q", options.Name)
	case slices.ContainsFunc(*awards, func(a api.AwardEmoji) bool { return a.Name == options.Name && a.User.Username == Bot }):
		return notFound("Award Emoji Name has already been taken")
	}
	added := api.AwardEmoji{ID: s.newID(), Name: options.Name, User: *user(Bot), CreatedAt: s.now()}
	*awards = append(*awards, added)
	return http.StatusCreated, added
}

func listAwards(c call, _ api.ListAwardEmojiOptions) (int, any) { return page(c, c.mr.Awards) }

func removeAward(c call, _ nothing) (int, any) {
	i := slices.IndexFunc(c.mr.Awards, func(a api.AwardEmoji) bool { return a.ID == c.number("id") })
	if i < 0 {
		return notFound("Award Emoji")
	}
	c.mr.Awards = slices.Delete(c.mr.Awards, i, i+1)
	return http.StatusNoContent, nil
}

type object = map[string]any

type graphQLRequest struct {
	Query     string
	Variables struct{ Project, Number, After string }
}

// noteHistories answers the one GraphQL query that lensgate has. It does not parse it.
func (s *Server) noteHistories(_ call, request graphQLRequest) (int, any) {
	number, _ := strconv.Atoi(request.Variables.Number)
	mr := s.MergeRequests[number]
	if mr == nil || request.Variables.Project != Project {
		return http.StatusOK, object{"data": object{"project": nil}}
	}
	start, _ := strconv.Atoi(request.Variables.After)
	end := min(start+100, len(mr.Notes))
	nodes := []object{}
	for _, note := range mr.Notes[start:end] {
		node := object{
			"id": fmt.Sprintf("gid://gitlab/Note/%d", note.ID), "author": object{"bot": note.Author.Username == Bot},
			"lastEditedBy": nil, "awardEmoji": object{"nodes": note.Awards},
		}
		if note.Edited {
			node["lastEditedBy"] = object{"id": "gid://gitlab/User/1"}
		}
		nodes = append(nodes, node)
	}
	notes := object{"nodes": nodes, "pageInfo": object{"hasNextPage": end < len(mr.Notes), "endCursor": strconv.Itoa(end)}}
	return http.StatusOK, object{"data": object{"project": object{"mergeRequest": object{"notes": notes}}}}
}
