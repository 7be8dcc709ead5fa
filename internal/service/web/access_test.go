package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
	"github.com/wirefreeze/wirefreeze/server"
)

// failedCheck returns the path of a failed check of shop, and its finding's ID.
func failedCheck(t *testing.T, s *servicekit.Service) (path, findingID string) {
	s.Freeze(t, "shop", shop)
	reply := s.Check(t, "shop", brokenShop)
	return strings.TrimPrefix(reply.GetReportUrl(), s.URL), reply.GetReport().GetFindings()[0].GetId()
}

func everyPage(checkPath string) []string {
	return []string{
		checkPath, "/contracts/shop", "/contracts/shop/badge.svg", "/contracts/shop/compare?old=1&new=1",
		"/contracts/shop/revisions/1", "/contracts/shop/revisions/1/frozen.wire",
	}
}

func TestPagesNeedAReader(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		path, _ := failedCheck(t, s)
		reader := s.Token(t, "reader", api.Role_ROLE_READ, "shop")
		outsider := s.Token(t, "outsider", api.Role_ROLE_ADMIN, "other")
		for _, address := range everyPage(path) {
			to := newVisitor(t, s).get(address).want(http.StatusSeeOther).header.Get("Location")
			if to != "/signin?next="+url.QueryEscape(address) {
				t.Errorf("%s sends a stranger to %s", address, to)
			}
			bearer(t, s, "wrong").get(address).want(http.StatusUnauthorized)
			bearer(t, s, outsider).get(address).want(http.StatusForbidden)
			signedIn(t, s, outsider).get(address).want(http.StatusForbidden)
			bearer(t, s, reader).get(address).want(http.StatusOK)
			policy := signedIn(t, s, reader).get(address).want(http.StatusOK).header.Get("Content-Security-Policy")
			loadsNothing := strings.HasPrefix(policy, "default-src 'none'") && !strings.Contains(policy, "unsafe")
			if !loadsNothing || !strings.Contains(policy, "frame-ancestors 'none'") {
				t.Errorf("%s has the policy %q", address, policy)
			}
		}
		bearer(t, s, outsider).get("/").want(http.StatusOK, "!shop", "There is no contract that you can see")
	})
}

func TestASessionDiesWithItsToken(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		secret := s.Token(t, "reader", api.Role_ROLE_READ)
		v := newVisitor(t, s)
		v.post("/signin", url.Values{"token": {"wrong"}}).want(http.StatusUnauthorized, "unknown or revoked")
		cookie := v.post("/signin", url.Values{"token": {" " + secret + "\n"}}).header.Get("Set-Cookie")
		isGuarded := strings.Contains(cookie, "HttpOnly") && strings.Contains(cookie, "SameSite=Lax")
		if !isGuarded || strings.Contains(cookie, secret) {
			t.Errorf("the cookie is %s", cookie)
		}

		left := signedIn(t, s, secret)
		thief := newVisitor(t, s)
		base, _ := url.Parse(s.URL)
		thief.client.Jar.SetCookies(base, left.client.Jar.Cookies(base))
		left.post("/signout", url.Values{"form_token": {left.get("/").formToken()}}).want(http.StatusSeeOther)
		thief.get("/").want(http.StatusSeeOther)

		v.get("/").want(http.StatusOK, "reader (read)")
		if _, err := s.Admin.RevokeToken(t.Context(), &api.RevokeTokenRequest{Name: "reader"}); err != nil {
			t.Fatal(err)
		}
		v.get("/").want(http.StatusSeeOther)
		if strings.Contains(s.Log.String(), secret) {
			t.Error("the log has the token")
		}
	})
}

func start(t testing.TB, config server.Config) *servicekit.Service {
	config.DataDir = t.TempDir()
	config.AdminToken = servicekit.AdminToken
	return servicekit.Start(t, config)
}

func TestSigningInLeadsOnlyToOurOwnPages(t *testing.T) {
	s := start(t, server.Config{PublicURL: "https://wirefreeze.example.com"})
	for next, want := range map[string]string{
		"/checks/abc?show=risky": "/checks/abc?show=risky", "": "/", "https://example.com/": "/", "//example.com": "/",
		`/\example.com`: "/", `/./\example.com`: "/", "/\t/example.com": "/", "/.//example.com": "/example.com",
	} {
		header := newVisitor(t, s).post("/signin", url.Values{"token": {servicekit.AdminToken}, "next": {next}}).header
		if header.Get("Location") != want || !strings.Contains(header.Get("Set-Cookie"), "Secure") {
			t.Errorf("next=%q leads to %q with the cookie %s", next, header.Get("Location"), header.Get("Set-Cookie"))
		}
	}
}

func TestFormsAreRefusedFromOtherSites(t *testing.T) {
	s := start(t, server.Config{})
	path, id := failedCheck(t, s)
	secret := s.Token(t, "lead", api.Role_ROLE_APPROVE)
	v := signedIn(t, s, secret)
	form := func(token string) url.Values {
		return url.Values{"finding": {id}, "reason": {"fine"}, "form_token": {token}}
	}
	own := v.get(path).formToken()

	v.post(path+"/approve", form("")).want(http.StatusForbidden)
	v.post(path+"/approve", form(signedIn(t, s, secret).get(path).formToken())).want(http.StatusForbidden)
	for key, value := range map[string]string{"Origin": "https://example.com", "Sec-Fetch-Site": "same-site"} {
		v.headers = map[string]string{key: value}
		v.post(path+"/approve", form(own)).want(http.StatusForbidden)
		v.post("/signin", url.Values{"token": {secret}}).want(http.StatusForbidden)
	}
	v.headers = nil
	v.get(path + "/approve?" + form(own).Encode()).want(http.StatusNotFound)
	v.get(path).want(http.StatusOK, "Failed")

	withoutReason := url.Values{"finding": {id}, "reason": {" "}, "form_token": {own}}
	v.post(path+"/approve", withoutReason).want(http.StatusBadRequest, "needs a reason")
	v.post(path+"/approve", form(own)).want(http.StatusSeeOther)
	v.get(path).want(http.StatusOK, "Passed")
}

func TestPublicReadOpensOnlyReading(t *testing.T) {
	s := start(t, server.Config{PublicRead: true})
	path, id := failedCheck(t, s)
	for _, address := range everyPage(path) {
		newVisitor(t, s).get(address).want(http.StatusOK, "!Why is no peer hurt")
	}
	newVisitor(t, s).post(path+"/approve", url.Values{"finding": {id}, "reason": {"fine"}}).want(http.StatusSeeOther)
	outsider := signedIn(t, s, s.Token(t, "outsider", api.Role_ROLE_ADMIN, "other"))
	token := outsider.get(path).want(http.StatusOK, "!Approve").formToken()
	form := url.Values{"finding": {id}, "reason": {"fine"}, "form_token": {token}}
	outsider.post(path+"/approve", form).want(http.StatusForbidden)
	newVisitor(t, s).get(path).want(http.StatusOK, "Failed")
	if _, err := servicekit.Dial(t, s.URL, "").ListContracts(t.Context(), &api.ListContractsRequest{}); err == nil {
		t.Error("the API answered without a token")
	}
}

func TestUnknownAddressesGetAPage(t *testing.T) {
	s := start(t, server.Config{})
	s.Freeze(t, "shop", shop)
	newVisitor(t, s).get("/nowhere").want(http.StatusNotFound, "Not found", "See all contracts")
	for _, address := range []string{
		"/checks/none",
		"/contracts/none",
		"/contracts/%3Cb%3E",
		"/contracts/shop?line=none",
		"/contracts/shop/revisions/2",
		"/contracts/shop/revisions/x",
		"/contracts/shop/revisions/0/frozen.wire",
		"/contracts/shop/compare?old=1&new=9",
		"/contracts/shop/else",
	} {
		bearer(t, s, servicekit.AdminToken).get(address).want(http.StatusNotFound, "Not found")
	}
}
