package githubtest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"
)

// Person is the login that UserToken acts as.
const Person = "maintainer"

func (c call) byPerson() bool { return c.Request.Header.Get("Authorization") == "Bearer "+UserToken }

// Remark adds a review comment with some fields, and returns its id.
func (s *Server) Remark(fields Object) (id int) {
	s.Edit(func() { id = s.remark(fields) })
	return id
}

func (s *Server) remark(fields Object) int {
	remark := Object{"id": 5000 + len(s.Remarks), "user": Object{"login": "author"}, "side": "RIGHT", "created_at": time.Now().UTC().Format(time.RFC3339)}
	maps.Copy(remark, fields)
	s.Remarks = append(s.Remarks, remark)
	return remark["id"].(int)
}

func (s *Server) personsReview(c call) (int, any) {
	if own := s.Pulls[c.number("pull_number")]["user"].(Object)["login"] == Person; own && c.body["event"] != "COMMENT" {
		return s.refuse("a verdict on one's own change")
	}
	comments, _ := c.body["comments"].([]any)
	for _, comment := range comments {
		s.remark(overlay(Object{"user": Object{"login": Person}}, comment.(Object)))
	}
	s.Reviews = append(s.Reviews, c.body)
	return http.StatusOK, Object{"id": len(s.Reviews)}
}

func (s *Server) reply(c call) (int, any) {
	if !c.byPerson() || !slices.ContainsFunc(s.Remarks, func(r Object) bool {
		return fmt.Sprint(r["id"]) == c.PathValue("comment_id") && r["in_reply_to_id"] == nil
	}) {
		return s.refuse("a reply that is not a person's, or not to the first comment of a thread")
	}
	return http.StatusCreated, Object{"id": s.remark(Object{"user": Object{"login": Person}, "body": c.body["body"], "in_reply_to_id": c.number("comment_id")})}
}
