package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
	"github.com/wirefreeze/wirefreeze/server"
)

// manyFields has a message with 30 fields, numbered from first, below some others.
func manyFields(above string, first int) string {
	text := `syntax = "proto3"; package shop.v1; message Order { ` + above + "\n"
	for i := range 30 {
		text += fmt.Sprintf("string f%d = %d;\n", i, first+i)
	}
	return text + "}"
}

var (
	beforeInsertion = manyFields("", 1)
	afterInsertion  = manyFields("string gift = 1;", 2)
)

func (a answer) wantOneCard() answer {
	a.t.Helper()
	if got := strings.Count(a.body, `<article class="finding`); got != 1 {
		a.t.Errorf("there are %d cards, want one: %.2000s", got, a.text())
	}
	return a
}

func TestAGroupIsOneCardWithOneApproval(t *testing.T) {
	twoRPCs := strings.Replace(shop, "rpc Pay", "rpc Refund(Payment) returns (Receipt); rpc Pay", 1)
	const withoutService = `syntax = "proto3"; package shop.v1;
		message Payment { int32 amount = 2; string note = 4; reserved 9 to 11; }
		message Receipt { Payment payment = 1; }`
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		v := signedIn(t, s, s.Token(t, "lead", api.Role_ROLE_APPROVE))
		for _, c := range []struct{ contract, before, after, title string }{
			{"inserted", beforeInsertion, afterInsertion, "Order had gift inserted, which renumbered 30 fields"},
			{"removed", twoRPCs, withoutService, "Shop was removed, with its 2 rpcs"},
			{"renamed", twoRPCs, strings.Replace(twoRPCs, "v1", "v2", 1), "shop.v2 was renamed from shop.v1"},
		} {
			s.Freeze(t, c.contract, c.before)
			address := s.Check(t, c.contract, c.after).GetReportUrl()
			home := v.get("/").want(http.StatusOK, c.title, "!More, in its checks")
			link := home.find(`href="(/checks/\w+\?finding=[^"#]+)`)
			page := v.get(link).wantOneCard().want(http.StatusOK, "Failed", "in 1 group", c.title, "Approve all")

			id := page.find(`name="finding" value="(\w+)"`)
			form := url.Values{"form_token": {page.formToken()}, "finding": {id}, "reason": {"Not deployed"}}
			v.post(address+"/approve", form).want(http.StatusSeeOther)
			v.get(address).wantOneCard().want(http.StatusOK, "Passed", "findings approved by lead", "!Approve all")
			v.get("/").want(http.StatusOK, "!Awaiting approval")
			s.Freeze(t, c.contract, c.after)
			v.get(address).want(http.StatusOK, "frozen in revision 2", "!Revoke")
			v.get("/contracts/"+c.contract+"/compare?old=1&new=2").wantOneCard().want(http.StatusOK, c.title)
		}
	})
}

func TestTheMembersOfAGroupCanBeOpened(t *testing.T) {
	s := start(t, server.Config{})
	s.Freeze(t, "shop", beforeInsertion)
	check := s.Check(t, "shop", afterInsertion)
	address := check.GetReportUrl()
	v := signedIn(t, s, s.Token(t, "lead", api.Role_ROLE_APPROVE))

	page := v.get(address).want(http.StatusOK, "and 23 more", "!f29")
	members := page.find(`href="([^"]+\?group=\w+)"`)
	if seen := everyMatch(v, members, `<article class="finding[^>]+>`); len(seen) != 31 {
		t.Errorf("the group's pages have %d members", len(seen))
	}
	v.get(address+"?q=f29").wantOneCard().want(http.StatusOK, "Order.f29 was renumbered")

	last := check.GetReport().GetFindings()[30].GetId()
	form := url.Values{"form_token": {page.formToken()}, "finding": {last}, "reason": {"Never set"}}
	back, _, _ := strings.Cut(v.post(address+"/approve", form).header.Get("Location"), "#")
	v.get(back).want(http.StatusOK, "These findings are one group", "Page 2 of 2", "Approved by lead")
	v.get(address).wantOneCard().want(http.StatusOK,
		"Failed", "31 breaking changes, 1 accepted", "1 finding approved by lead", "Approve all", "Revoke all")
}

func TestBrowserApprovesAGroup(t *testing.T) {
	b := newBrowser(t)
	s := start(t, server.Config{})
	s.Freeze(t, "shop", beforeInsertion)
	b.load(chromedp.Navigate(s.Check(t, "shop", afterInsertion).GetReportUrl()))
	b.submit("#token", s.Token(t, "lead", api.Role_ROLE_APPROVE))
	b.wantText(".finding", "had gift inserted", "31 breaking changes", "Restore the old numbers")
	b.wantSound()
	b.submit(".finding [name=reason]", markup)
	b.wantText("h1", "Passed")
	b.wantText(".approval", "31 findings approved by lead", markup)
	b.wantSound()
	b.submit(".finding [name=reason]", "too soon")
	b.wantText("h1", "Failed")
	b.load(chromedp.Click(chromedp.CSS(".group > a")))
	b.wantText("main", "These findings are one group", "Order.gift takes number 1")
	b.wantSound()
}
