// cert-manager's own controllers for the kinds of issuer that a hall uses.
// Its makers' command is a Go module of its own, which they do not publish.
//
// usage: cert-manager KUBECONFIG NAMESERVER
package main

import (
	"context"
	"log"
	"os"
	"time"

	"github.com/cert-manager/cert-manager/pkg/controller"
	_ "github.com/cert-manager/cert-manager/pkg/controller/acmechallenges"
	_ "github.com/cert-manager/cert-manager/pkg/controller/acmeorders"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/acme"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/approver"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificaterequests/ca"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/issuing"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/keymanager"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/readiness"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/requestmanager"
	_ "github.com/cert-manager/cert-manager/pkg/controller/certificates/trigger"
	_ "github.com/cert-manager/cert-manager/pkg/controller/issuers"
	_ "github.com/cert-manager/cert-manager/pkg/issuer/acme"
	_ "github.com/cert-manager/cert-manager/pkg/issuer/ca"
)

func main() {
	options := controller.ContextOptions{Kubeconfig: os.Args[1]}
	options.DNS01Nameservers = os.Args[2:]
	options.DNS01CheckRetryPeriod = time.Second
	options.MaxConcurrentChallenges = 1

	forever := context.Background()
	factory := must(controller.NewContextFactory(forever, options))
	for _, construct := range controller.Known() {
		each := must(construct(factory))
		go func() { log.Fatal(each.Run(1, forever)) }()
	}
	shared := must(factory.Build())
	shared.SharedInformerFactory.Start(nil)
	shared.KubeSharedInformerFactory.Start(nil)
	shared.HTTP01ResourceMetadataInformersFactory.Start(nil)
	select {}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
