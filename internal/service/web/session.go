package web

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"connectrpc.com/connect/v2"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/service"
)

const (
	sessionCookie = "wirefreeze_session"
	signInPath    = "/signin"
)

var errForgedForm = connect.NewError(connect.CodePermissionDenied,
	"this form did not come from one of this service's pages; go back, reload and try again")

// admit makes the visitor the caller of the service, and fails if it may not ask for the page.
func (v *visit) admit(ctx context.Context, needed access) error {
	if v.origins.Check(v.r) != nil {
		return errForgedForm
	}
	// Go skips the values that it cannot read, and without one a page answers another question.
	if v.r.ParseForm() != nil {
		return connect.NewError(connect.CodeInvalidArgument, "the query of the address, or the form, cannot be read")
	}
	if err := v.identify(ctx, needed); err != nil {
		return err
	}
	caller := service.CallerOf(ctx)
	caller.Token = v.token
	switch {
	case needed == anybody:
	case needed == readers && v.config.PublicRead:
		caller.Token = &api.Token{Role: api.Role_ROLE_READ, Contracts: []string{service.EveryContract}}
	case v.token == nil:
		return connect.NewError(connect.CodeUnauthenticated, "sign in first")
	// Another site can make a browser send a cookie, but never a bearer header.
	case needed == signedIn && v.session != "" && !v.hasFormToken():
		return errForgedForm
	}
	return nil
}

// identify sets the visitor's token, if the request has one.
func (v *visit) identify(ctx context.Context, needed access) (err error) {
	if header := v.r.Header.Get("Authorization"); header != "" && needed != anybody {
		v.token, err = v.service.Authenticate(ctx, header)
		return err
	}
	cookies := v.r.CookiesNamed(sessionCookie)
	if len(cookies) == 0 {
		return nil
	}
	v.token, err = v.service.SessionToken(ctx, cookies[0].Value)
	if v.token != nil {
		v.session = cookies[0].Value
	}
	return err
}

// formToken can be made only by whoever has the session's secret.
func (v *visit) formToken() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte("form "+v.session)))
}

func (v *visit) hasFormToken() bool {
	return subtle.ConstantTimeCompare([]byte(v.r.PostFormValue("form_token")), []byte(v.formToken())) == 1
}

// localPath keeps a link to the sign-in page from leading to another site.
func localPath(target string) string {
	_, err := url.Parse(target)
	// A browser reads a backslash as a slash, and "//" as the start of a host.
	mayNameHost := strings.HasPrefix(target, "//") || strings.Contains(target, `\`)
	if err != nil || !strings.HasPrefix(target, "/") || mayNameHost {
		return "/"
	}
	return target
}

// signInPage asks for a token.
type signInPage struct {
	// Next is where to go afterwards. Problem is why the last try failed.
	Next, Problem string
}

func (signInPage) layout() layout { return layout{template: "signin", title: "Sign in"} }

func showSignIn(_ context.Context, v *visit) error {
	return v.show(signInPage{Next: localPath(v.query("next"))})
}

func signIn(ctx context.Context, v *visit) error {
	next := localPath(v.r.PostFormValue("next"))
	token, session, err := v.service.StartSession(ctx, strings.TrimSpace(v.r.PostFormValue("token")))
	if hasCode(err, connect.CodeUnauthenticated) {
		v.status = http.StatusUnauthorized
		return v.show(signInPage{Next: next, Problem: service.PublicError(err).Message()})
	}
	if err != nil {
		return err
	}
	v.token = token
	v.setCookie(ctx, session, int(service.SessionLife.Seconds()))
	v.redirect(next)
	return nil
}

func signOut(ctx context.Context, v *visit) error {
	if err := v.service.EndSession(ctx, v.session); err != nil {
		return err
	}
	v.setCookie(ctx, "", -1)
	v.redirect("/")
	return nil
}

func (v *visit) setCookie(ctx context.Context, value string, seconds int) {
	// Behind a proxy, only the browser's Origin says that it came over TLS.
	origin := v.r.Header.Get("Origin")
	overTLS := strings.HasPrefix(service.BaseURL(ctx), "https:") || strings.HasPrefix(origin, "https:")
	http.SetCookie(v.w, &http.Cookie{
		Name:     sessionCookie,
		Value:    value,
		Path:     "/",
		MaxAge:   seconds,
		HttpOnly: true,
		Secure:   overTLS,
		SameSite: http.SameSiteLaxMode, // Not Strict, so that a link from a CI job arrives signed in.
	})
}
