package githubtest

import (
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
)

func (s *Server) reviewRoutes() map[string]handler {
	const pull = repo + "pulls/{pull_number}/"
	return map[string]handler{
		"GET" + pull + "files": s.listFiles,
		"GET" + pull + "comments": func(c call) (int, any) {
			return http.StatusOK, c.page(ofPull(s.Remarks, c.number("pull_number")))
		},
		"GET" + pull + "reviews": func(c call) (int, any) {
			return http.StatusOK, c.page(slices.DeleteFunc(ofPull(s.Reviews, c.number("pull_number")), func(review Object) bool {
				return review["state"] == "PENDING" && !c.wrote(review)
			}))
		},
		"POST" + pull + "reviews": s.review,
		"DELETE" + pull + "reviews/{review_id}": func(c call) (int, any) {
			review := byID(s.Reviews, c.number("review_id"))
			if review == nil {
				return http.StatusNotFound, notFound
			}
			if review["state"] != "PENDING" || !c.wrote(review) {
				return s.refuse("the deletion of a review that is not one's own draft")
			}
			remove(&s.Reviews, c.number("review_id"))
			return http.StatusOK, review
		},
		"POST" + pull + "comments/{comment_id}/replies": s.withBody(s.reply),
	}
}

func (c call) wrote(item Object) bool { return item["user"].(Object)["login"] == c.user()["login"] }

// Remark adds a review comment with some fields, and returns its id.
func (s *Server) Remark(fields Object) (id int) {
	s.Edit(func() { id = s.remark(fields)["id"].(int) })
	return id
}

func (s *Server) remark(fields Object) Object {
	at := now()
	remark := Object{"id": s.nextID(5000), "user": user("author"), "side": "RIGHT", "created_at": at, "updated_at": at}
	maps.Copy(remark, fields)
	s.Remarks = append(s.Remarks, remark)
	return remark
}

// Reply adds to a thread, and returns the fields of its pull_request_review_comment event.
func (s *Server) Reply(number, thread int, author, body string) Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	remark := s.remark(Object{"pull": number, "user": user(author), "body": body, "in_reply_to_id": thread})
	return Object{"action": "created", "comment": maps.Clone(remark), "pull_request": overlay(Object{}, s.Pulls[number])}
}

func (s *Server) reply(c call) (int, any) {
	first := byID(s.Remarks, c.number("comment_id"))
	if first == nil || first["in_reply_to_id"] != nil {
		return s.refuse("a reply that is not to the first comment of a thread")
	}
	return http.StatusCreated, s.remark(Object{
		"pull": c.number("pull_number"), "user": c.user(), "body": c.body["body"], "in_reply_to_id": first["id"],
	})
}

// diffOf returns the files of a pull request up to a commit, if git has it.
func (s *Server) diffOf(c call, commit any) ([]*diff.File, error) {
	base := s.Pulls[c.number("pull_number")]["base"].(Object)["ref"]
	dir := s.Dir(c.PathValue("owner") + "/" + c.PathValue("repo"))
	commits := fmt.Sprint(base, "...", commit)
	patch, err := exec.Command("git", "-C", dir, "diff", "--no-ext-diff", "--find-renames", commits).Output()
	if err != nil || len(patch) == 0 {
		return nil, err
	}
	return diff.Parse(strings.NewReader(string(patch)), func(*diff.File) error { return nil })
}

// extent counts a hunk's lines on each side.
func extent(h diff.Hunk) (old, head int) {
	for line := range h.Lines() {
		if line.Op != '+' {
			old++
		}
		if line.Op != '-' {
			head++
		}
	}
	return old, head
}

func (s *Server) listFiles(c call) (int, any) {
	files, err := s.diffOf(c, s.Pulls[c.number("pull_number")]["head"].(Object)["sha"])
	if err != nil {
		return http.StatusNotFound, notFound
	}
	var listed []Object
	for _, f := range files[:min(len(files), 3000)] {
		file, patch := Object{"filename": f.Path}, ""
		for _, h := range f.Hunks {
			old, head := extent(h)
			patch += fmt.Sprintf("@@ -%d,%d +%d,%d @@\n%s", h.OldStart, old, h.NewStart, head, h.Body)
		}
		if !slices.Contains(s.NoPatch, f.Path) {
			file["patch"] = patch
		}
		listed = append(listed, file)
	}
	return http.StatusOK, c.page(listed)
}

// anchors reports whether a comment's lines are all in one hunk.
func (s *Server) anchors(files []*diff.File, comment Object) bool {
	last, _ := comment["line"].(float64)
	first, isRange := comment["start_line"].(float64)
	if !isRange {
		first = last
	}
	i := slices.IndexFunc(files, func(f *diff.File) bool { return f.Path == comment["path"] })
	if i < 0 || isRange && first >= last || slices.Contains(slices.Concat(s.Undisplayable, s.NoPatch), files[i].Path) {
		return false
	}
	return slices.ContainsFunc(files[i].Hunks, func(h diff.Hunk) bool {
		old, lines := extent(h)
		start := h.NewStart
		if comment["side"] == "LEFT" {
			start, lines = h.OldStart, old
		}
		return int(first) >= start && int(last) < start+lines
	})
}

// reject refuses a whole review, and as GitHub does, without saying which comment is at fault.
func (s *Server) reject(why string) (int, any) {
	s.Rejections++
	return http.StatusUnprocessableEntity, Object{"message": "Unprocessable Entity", "errors": []string{why}}
}

func (s *Server) review(c call) (int, any) {
	number, event := c.number("pull_number"), c.body["event"]
	comments, _ := c.body["comments"].([]any)
	body, _ := c.body["body"].(string)
	switch {
	case c.wrote(s.Pulls[number]) && event != nil && event != "COMMENT":
		return s.refuse("a verdict on one's own change")
	case len(body) > longestBody, body == "" && event == "COMMENT" && !c.byPerson():
		return s.refuse("a review with a body of %d bytes", len(body))
	case slices.ContainsFunc(ofPull(s.Reviews, number), func(r Object) bool { return r["state"] == "PENDING" && c.wrote(r) }):
		return s.reject("User can only have one pending review per pull request")
	}
	files, err := s.diffOf(c, c.body["commit_id"])
	if err != nil && len(comments) > 0 && !c.byPerson() { // tests of a person's desk push nothing here
		return s.reject("The commit is not part of the pull request")
	}
	for _, comment := range comments {
		n := len(fmt.Sprint(comment.(Object)["body"]))
		if n > longestBody {
			return s.refuse("a comment of %d bytes", n)
		}
		if err == nil && !s.anchors(files, comment.(Object)) {
			return s.reject("Line could not be resolved")
		}
	}

	states := map[any]string{
		nil: "PENDING", "COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED",
	}
	review := overlay(Object{"id": s.nextID(1), "pull": number, "state": states[event], "user": c.user()}, c.body)
	s.Reviews = append(s.Reviews, review)
	for _, comment := range comments {
		if event != nil {
			s.remark(overlay(Object{"pull": number, "user": c.user(), "commit_id": c.body["commit_id"]}, comment.(Object)))
		}
	}
	return http.StatusOK, review
}
