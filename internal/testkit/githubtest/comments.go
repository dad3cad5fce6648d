package githubtest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Person is the login that UserToken acts as.
const Person = "maintainer"

const longestBody = 65_536

func (c call) byPerson() bool { return c.token() == UserToken }

func (c call) user() Object {
	if c.byPerson() {
		return user(Person)
	}
	return user(Bot)
}

func user(login string) Object {
	if strings.HasSuffix(login, "[bot]") {
		return Object{"login": login, "type": "Bot"}
	}
	return Object{"login": login, "type": "User"}
}

func now() string { return time.Now().UTC().Format(time.RFC3339) }

func (s *Server) commentRoutes() map[string]handler {
	routes := map[string]handler{
		"GET" + repo + "issues/{issue_number}/comments": func(c call) (int, any) {
			return http.StatusOK, c.page(ofPull(s.Comments, c.number("issue_number")))
		},
		"POST" + repo + "issues/{issue_number}/comments": s.withBody(func(c call) (int, any) {
			return http.StatusCreated, s.comment(c.number("issue_number"), c.user(), c.body["body"])
		}),
		"POST" + repo + "issues/{issue_number}/reactions": func(c call) (int, any) { return s.react(c, Object{}) },
		"DELETE" + repo + "issues/{issue_number}/reactions/{reaction_id}": func(c call) (int, any) {
			return remove(&s.Reactions, c.number("reaction_id"))
		},
	}
	for kind, list := range map[string]*[]Object{"issues": &s.Comments, "pulls": &s.Remarks} {
		path := repo + kind + "/comments/{comment_id}"
		routes["PATCH"+path] = s.withBody(func(c call) (int, any) {
			comment := byID(*list, c.number("comment_id"))
			if comment == nil {
				return http.StatusNotFound, notFound
			}
			comment["body"], comment["updated_at"] = c.body["body"], now()
			return http.StatusOK, comment
		})
		routes["DELETE"+path] = func(c call) (int, any) { return remove(list, c.number("comment_id")) }
		routes["POST"+path+"/reactions"] = func(c call) (int, any) { return s.react(c, byID(*list, c.number("comment_id"))) }
	}
	return routes
}

// withBody admits only a body that GitHub would.
func (s *Server) withBody(handle handler) handler {
	return func(c call) (int, any) {
		body, _ := c.body["body"].(string)
		if body == "" || len(body) > longestBody {
			return s.refuse("a comment of %d bytes", len(body))
		}
		return handle(c)
	}
}

func byID(list []Object, id int) Object {
	for _, item := range list {
		if item["id"] == id {
			return item
		}
	}
	return nil
}

func remove(list *[]Object, id int) (int, any) {
	if byID(*list, id) == nil {
		return http.StatusNotFound, notFound
	}
	*list = slices.DeleteFunc(*list, func(item Object) bool { return item["id"] == id })
	return http.StatusNoContent, nil
}

// ofPull keeps what is on one pull request. What names none is on all.
func ofPull(list []Object, number int) []Object {
	return slices.DeleteFunc(slices.Clone(list), func(item Object) bool { return item["pull"] != nil && item["pull"] != number })
}

// nextID returns an id that is at least first, and above any given before.
func (s *Server) nextID(first int) int {
	s.lastID = max(s.lastID+1, first)
	return s.lastID
}

func (s *Server) comment(number int, user Object, body any) Object {
	at := now()
	comment := Object{
		"id": s.nextID(1000), "pull": number, "user": user, "body": body, "created_at": at, "updated_at": at,
		"author_association": "OWNER",
	}
	s.Comments = append(s.Comments, comment)
	return comment
}

// Comment adds a comment, and returns the fields of its issue_comment event.
func (s *Server) Comment(number int, author, body string) Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Object{
		"action": "created", "comment": maps.Clone(s.comment(number, user(author), body)),
		"issue": Object{"number": number, "body": s.Pulls[number]["body"], "pull_request": Object{"url": s.URL}},
	}
}

// react answers 200, and not 201, if the user has given that reaction already.
func (s *Server) react(c call, target Object) (int, any) {
	if target == nil {
		return http.StatusNotFound, notFound
	}
	content, login := fmt.Sprint(c.body["content"]), c.user()["login"]
	for _, r := range s.Reactions {
		if r["on"] == c.URL.Path && r["content"] == content && r["login"] == login {
			return http.StatusOK, r
		}
	}
	reaction := Object{"id": s.nextID(1), "on": c.URL.Path, "content": content, "login": login, "created_at": now()}
	s.Reactions = append(s.Reactions, reaction)
	overlay(target, Object{"reactions": Object{content: 1}})
	return http.StatusCreated, reaction
}

// ReactionsTo returns the reactions to a comment of either kind, in order.
func (s *Server) ReactionsTo(id any) (contents []string) {
	s.Edit(func() {
		for _, r := range s.Reactions {
			if strings.HasSuffix(r["on"].(string), fmt.Sprintf("/comments/%v/reactions", id)) {
				contents = append(contents, r["content"].(string))
			}
		}
	})
	return contents
}

// AgeReactions makes every reaction an hour old.
func (s *Server) AgeReactions() {
	s.Edit(func() {
		for _, r := range s.Reactions {
			r["created_at"] = time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)
		}
	})
}
