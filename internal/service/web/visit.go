package web

import (
	"bytes"
	"context"
	"net/http"
	"strconv"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/service"
)

// visit is one request for a page.
type visit struct {
	*site
	w http.ResponseWriter
	r *http.Request
	// token is the visitor's own, or nil. session is set if it came by cookie.
	token   *api.Token
	session string
	status  int
}

func (v *visit) show(p page) error {
	who := viewer{Name: v.token.GetName(), Role: convert.RoleName(v.token.GetRole()), FormToken: v.formToken()}
	if v.r.URL.Path != signInPath {
		who.Here = v.here()
	}
	var content bytes.Buffer
	if err := writePage(&content, who, p); err != nil {
		return err
	}
	v.send("text/html; charset=utf-8", content.Bytes())
	return nil
}

func (v *visit) send(contentType string, content []byte) {
	v.w.Header().Set("Content-Type", contentType)
	v.w.WriteHeader(v.status)
	_, _ = v.w.Write(content) // This fails only if the visitor has left.
}

func (v *visit) redirect(to string) {
	v.status = http.StatusSeeOther
	http.Redirect(v.w, v.r, to, v.status)
}

// here is the page to come back to. For a form, that is the one that it was on.
func (v *visit) here() string {
	if v.r.Method != http.MethodPost {
		return v.r.URL.RequestURI()
	}
	if id := v.r.PathValue("id"); id != "" {
		return service.CheckPath(id)
	}
	return "/"
}

func (v *visit) at() address { return address{Path: v.r.URL.Path, Query: v.r.URL.Query()} }

func (v *visit) query(key string) string { return v.r.URL.Query().Get(key) }

// pathContract authorizes the contract in the path. A name that none can have
// is an unknown address.
func (v *visit) pathContract(ctx context.Context) (*api.Contract, error) {
	name := v.r.PathValue("contract")
	if !service.IsContractName(name) {
		return nil, errNoPage
	}
	reply, err := v.service.GetContract(ctx, &api.GetContractRequest{Contract: name})
	return reply.GetContract(), err
}

// parseNumber reads the number of a revision or a record. It returns 0, which
// none has, for any other text.
func parseNumber(text string) int64 {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || number < 1 {
		return 0
	}
	return number
}
