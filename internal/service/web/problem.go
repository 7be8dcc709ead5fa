package web

import (
	"net/http"

	"connectrpc.com/connect/v2"

	"github.com/wirefreeze/wirefreeze/internal/report/html"
)

var errNoPage = connect.NewError(connect.CodeNotFound, "there is no page at this address")

// problemPage stands in for a page that cannot be shown.
type problemPage struct {
	Status        int
	Title, Detail string
}

func (p problemPage) layout() layout {
	return layout{template: "problem", title: p.Title, trail: []html.Link{{Text: p.Title}}}
}

var problems = map[connect.Code]problemPage{
	connect.CodeNotFound:           {Status: http.StatusNotFound, Title: "Not found"},
	connect.CodeUnauthenticated:    {Status: http.StatusUnauthorized, Title: "Not signed in"},
	connect.CodePermissionDenied:   {Status: http.StatusForbidden, Title: "Not allowed"},
	connect.CodeInvalidArgument:    {Status: http.StatusBadRequest, Title: "That did not work"},
	connect.CodeFailedPrecondition: {Status: http.StatusConflict, Title: "That did not work"},
	connect.CodeResourceExhausted:  {Status: http.StatusUnprocessableEntity, Title: "Too much to show"},
	connect.CodeUnavailable:        {Status: http.StatusServiceUnavailable, Title: "Unavailable"},
}

func (v *visit) showProblem(err *connect.Error) error {
	if err.Code() == connect.CodeUnauthenticated && v.r.Header.Get("Authorization") == "" {
		v.redirect(address{Path: signInPath}.With("next", v.here()))
		return nil
	}
	problem, known := problems[err.Code()]
	if !known {
		problem = problemPage{Status: http.StatusInternalServerError, Title: "Something went wrong"}
	}
	problem.Detail = err.Message()
	v.status = problem.Status
	return v.show(problem)
}

func hasCode(err error, code connect.Code) bool { return err != nil && connect.CodeOf(err) == code }
