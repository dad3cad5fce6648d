package gitlabtest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"

	api "gitlab.com/gitlab-org/api/client-go/v3"
)

func (s *Server) upload(c call, body []byte) (int, any) {
	c.Body = io.NopCloser(bytes.NewReader(body))
	file, header, err := c.FormFile("file")
	if err != nil {
		return s.refuse("an upload: %v", err)
	}
	address := fmt.Sprintf("%032x/%s", s.newID(), header.Filename)
	s.Uploads[address], _ = io.ReadAll(file)
	return http.StatusCreated, api.ProjectMarkdownUploadedFile{URL: "/uploads/" + address}
}

// download sends the client on to another host, as a GitLab with object storage does.
func (s *Server) download(c call, _ nothing) (int, any) {
	address := c.PathValue("secret") + "/" + c.PathValue("file")
	if s.Uploads[address] == nil {
		return notFound("File")
	}
	c.header.Set("Location", s.storageURL+"/"+address)
	return http.StatusFound, nil
}

func (s *Server) storage(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization")+r.Header.Get("Job-Token") != "" {
		s.t.Error("a token was sent to the object storage")
	}
	s.Edit(func() { _, _ = w.Write(s.Uploads[r.URL.Path[1:]]) })
}
