// The app that the command's tests run.
package main

import (
	"log"
	"os"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/stacks"
)

func main() {
	defer jsii.Close()
	app := awscdk.NewApp(nil)
	context := func(key string) string { return app.Node().GetContext(&key).(string) }
	stack := awscdk.NewStack(app, new("nodes"), &awscdk.StackProps{Env: &awscdk.Environment{
		Account: new(os.Getenv("CDK_DEFAULT_ACCOUNT")), Region: new(os.Getenv("CDK_DEFAULT_REGION")),
	}})
	cluster := eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: context("cluster"), Version: context("version"), Pins: "ekskit.pins.json"})
	eks.NewNodegroup(stack, "Nodes", cluster, nil)
	eks.NewAddon(stack, "Dns", cluster, &eks.AddonProps{Name: "coredns"})
	if err := stacks.Synth(app); err != nil {
		log.Fatal(err)
	}
}
