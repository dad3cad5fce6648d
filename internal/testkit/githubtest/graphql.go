package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func isGraphQL(r *http.Request) bool { return r.URL.Path == "/api/graphql" }

// graphQL knows the few queries that lensgate makes by a word in each. A resolved
// thread's first remark has the field "resolved".
func (s *Server) graphQL(c call) (int, any) {
	query := fmt.Sprint(c.body["query"])
	variables, _ := c.body["variables"].(Object)
	switch {
	case strings.Contains(query, "viewer"):
		return http.StatusOK, Object{"data": Object{"viewer": c.user()}}
	case strings.Contains(query, "reviewThreads"):
		pull := Object{"reviewThreads": s.threadPage(variables)}
		return http.StatusOK, Object{"data": Object{"repository": Object{"pullRequest": pull}}}
	case !strings.Contains(query, "resolveReviewThread"):
		return s.refuse("the query %q", query)
	case !s.mayWrite(c, "contents") || !s.mayWrite(c, "pull-requests"):
		forbidden := Object{"type": "FORBIDDEN", "message": "Resource not accessible by integration"}
		return http.StatusOK, Object{"errors": []Object{forbidden}}
	}
	id, _ := strconv.Atoi(strings.TrimPrefix(fmt.Sprint(variables["threadId"]), "PRRT_"))
	first := byID(s.Remarks, id)
	if first == nil {
		return http.StatusOK, Object{"errors": []Object{{"type": "NOT_FOUND", "message": "Could not resolve to a node"}}}
	}
	first["resolved"] = !strings.Contains(query, "unresolveReviewThread")
	return http.StatusOK, Object{"data": Object{}}
}

func (s *Server) threadPage(variables Object) Object {
	const size = 100
	number, _ := variables["number"].(float64)
	firsts := slices.DeleteFunc(ofPull(s.Remarks, int(number)), func(r Object) bool { return r["in_reply_to_id"] != nil })
	start, _ := strconv.Atoi(fmt.Sprint(variables["after"]))
	end := min(start+size, len(firsts))
	nodes := []Object{}
	for _, first := range firsts[start:end] {
		nodes = append(nodes, Object{
			"id": fmt.Sprint("PRRT_", first["id"]), "isResolved": first["resolved"] == true,
			"comments": Object{"nodes": []Object{{"databaseId": nil, "fullDatabaseId": fmt.Sprint(first["id"])}}},
		})
	}
	return Object{"nodes": nodes, "pageInfo": Object{"hasNextPage": end < len(firsts), "endCursor": strconv.Itoa(end)}}
}
