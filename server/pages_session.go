package server

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"connectrpc.com/connect/v2"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/page"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

const (
	sessionCookie = "wirefreeze_session"
	sessionLife   = 7 * 24 * time.Hour
)

var errForgedForm = connect.NewError(connect.CodePermissionDenied, "this form did not come from one of this service's pages; go back, reload and try again")

// admit finds out who the visitor is, and whether that is enough.
func (s *Server) admit(v *visit, who access) (err error) {
	ctx := v.r.Context()
	if header := v.r.Header.Get("Authorization"); header != "" && who != anybody {
		v.token, err = v.bearer(ctx, header)
	} else if cookie, absent := v.r.Cookie(sessionCookie); absent == nil {
		if v.token, err = v.store.TokenBySession(ctx, cookie.Value); err == nil {
			v.session = cookie.Value
		} else if errors.Is(err, store.ErrNotFound) {
			err = nil
		}
	}
	callerOf(ctx).token = v.token
	switch {
	case err != nil || who == anybody:
		return err
	case who == readers && s.config.PublicRead:
		callerOf(ctx).token = &api.Token{Role: api.Role_ROLE_READ, Contracts: []string{everyContract}}
	case v.token == nil:
		return connect.NewError(connect.CodeUnauthenticated, "sign in first")
	// A browser never adds a bearer header by itself, so only a cookie can be ridden.
	case who == signedIn && v.session != "" && subtle.ConstantTimeCompare([]byte(v.r.PostFormValue("form_token")), []byte(v.formToken())) != 1:
		return errForgedForm
	}
	return nil
}

// formToken can be made only by whoever has the session's secret.
func (v *visit) formToken() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte("form "+v.session)))
}

// mayApprove goes by the visitor's own token, which PublicRead does not widen.
func (v *visit) mayApprove(contract string) bool {
	own := caller{token: v.token}
	return own.has(api.Role_ROLE_APPROVE) && own.sees(contract)
}

// localPath keeps a link to the sign-in page from leading to another site.
func localPath(address string) string {
	if _, err := url.Parse(address); err != nil || !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.Contains(address, `\`) {
		return "/"
	}
	return address
}

func (v *visit) signInPage() error {
	return v.show(page.SignIn{Next: localPath(v.r.URL.Query().Get("next"))})
}

func (v *visit) signIn() (err error) {
	ctx, secret, next := v.r.Context(), strings.TrimSpace(v.r.PostFormValue("token")), localPath(v.r.PostFormValue("next"))
	token, err := v.liveToken(ctx, secret)
	if err != nil && connect.CodeOf(err) == connect.CodeUnauthenticated {
		v.status = http.StatusUnauthorized
		return v.show(page.SignIn{Next: next, Problem: publicError(err).Message()})
	} else if err != nil {
		return err
	}
	v.token, v.session = token, rand.Text()
	if err := v.store.Write(ctx, func(tx store.Tx) error { return tx.AddSession(ctx, v.session, secret, sessionLife) }); err != nil {
		return err
	}
	v.setCookie(v.session, int(sessionLife.Seconds()))
	v.redirect(next)
	return nil
}

func (v *visit) signOut() error {
	ctx := v.r.Context()
	if err := v.store.Write(ctx, func(tx store.Tx) error { return tx.DeleteSession(ctx, v.session) }); err != nil {
		return err
	}
	v.setCookie("", -1)
	v.redirect("/")
	return nil
}

// setCookie is Lax, not Strict, so that a link from a CI job arrives signed in.
// Behind a proxy, the browser's Origin says that it came over TLS.
func (v *visit) setCookie(value string, seconds int) {
	secure := strings.HasPrefix(absoluteURL(v.r.Context(), ""), "https:") || strings.HasPrefix(v.r.Header.Get("Origin"), "https:")
	http.SetCookie(v.w, &http.Cookie{Name: sessionCookie, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode})
}
