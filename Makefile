# Nothing here may reach an AWS account, whatever the caller's environment holds.
export AWS_EC2_METADATA_DISABLED := true
export AWS_ENDPOINT_URL := http://127.0.0.1:9
export AWS_CONFIG_FILE := /dev/null
export AWS_SHARED_CREDENTIALS_FILE := /dev/null
export CDK_DISABLE_CLI_TELEMETRY := true
export CDK_DISABLE_VERSION_CHECK := 1
unexport AWS_PROFILE AWS_DEFAULT_PROFILE AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_ENDPOINT_URL_STS
unexport AWS_WEB_IDENTITY_TOKEN_FILE AWS_CONTAINER_CREDENTIALS_FULL_URI AWS_CONTAINER_CREDENTIALS_RELATIVE_URI

GOLANGCI_LINT_VERSION := v2.15.0

CDK := node_modules/.bin/cdk
GOLANGCI_LINT := .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
PYTHON_TOOLS := .tools/python/installed
SIMULATOR := test/e2e/simulator/node_modules/.package-lock.json
KUBECTL_LAYER := test/e2e/layer/node_modules/.package-lock.json
KUBERNETES := .tools/kubernetes/bin/kube-apiserver
KUBECTL := .tools/kubectl/bin/kubectl
HELM_3 := .tools/helm3/bin/helm
HELM_4 := .tools/helm4/bin/helm
GO_MODULES := . test/synth test/e2e test/release
SLOWEST_TESTS := ^Test(EveryStringPropTakesAPlaceholder|RandomPropsAreRefusedOrSynthesize|ConsumersNeverChangeTheProducer|NilNeverPanics)$$

.PHONY: synth test test-slowest test-synth test-others snapshots e2e release-checks cfnspec baseline bench lint clean

synth: $(CDK)
	$(CDK) --no-notices synth --quiet

# The examples' tests are written as a user's would be, so they get the faster Node from here.
test: export JSII_NODE ?= $(CURDIR)/test/synth/internal/synthtest/fastnode.js

# jsii cannot run tests in parallel, so the slowest get a process of their own, beside the rest. All share one validator.
test:
	node test/synth/internal/synthtest/validator.js $(MAKE) --no-print-directory --keep-going --jobs 2 test-slowest test-synth test-others

test-slowest:
	go test -C test/synth -count=1 -timeout 30m -run '$(SLOWEST_TESTS)' .

# Go's test cache does not see the files that these tests read outside their module.
test-synth:
	go test -C test/synth -count=1 -timeout 30m -skip '$(SLOWEST_TESTS)' .

test-others:
	go test -timeout 30m ./...
	go test -C test/synth -count=1 -timeout 30m ./bench ./changes ./checks/... ./command ./effects ./eksctl ./pins ./reference ./unit/...

snapshots:
	UPDATE_SNAPSHOTS=1 go test -C test/synth ./unit/osfamily ./reference
	UPDATE_SNAPSHOTS=1 go test -v ./examples/...

e2e: $(CDK) $(PYTHON_TOOLS) $(SIMULATOR) $(KUBECTL_LAYER) $(KUBERNETES) $(KUBECTL) $(HELM_3) $(HELM_4)
	node test/synth/internal/synthtest/validator.js go test -C test/e2e -count=1 -timeout 30m ./...

release-checks: $(CDK)
	go test -C test/release -count=1 -timeout 30m ./...

cfnspec: $(PYTHON_TOOLS)
	.tools/python/bin/python test/e2e/generators/generate.py > internal/cfnspec/types.tsv

baseline:
	UPDATE_BASELINE=1 go test -C test/release -count=1 -run 'TestAPIKeepsItsBaseline|TestLibraryUpgradeAlone' .

bench: $(CDK) $(PYTHON_TOOLS)
	go run -C test/synth ./bench $(BENCH_FLAGS)
	JSII_NODE=node go test -C test/synth -run '^$$' -bench . -count 5 . ./bench ./changes ./eksctl ./unit/values
	go test -C test/e2e -run '^$$' -bench . -benchtime 3x -timeout 30m .

lint: $(GOLANGCI_LINT)
	@unformatted=$$(git ls-files -co --exclude-standard '*.go' | xargs gofmt -l) && test -z "$$unformatted" || { echo "gofmt: $$unformatted"; exit 1; }
	for module in $(GO_MODULES); do (cd $$module && go build ./... && go vet ./... && go mod tidy -diff && $(CURDIR)/$(GOLANGCI_LINT) run) || exit 1; done

clean:
	rm -rf .tools node_modules test/e2e/simulator/node_modules test/e2e/layer/node_modules cdk.out

$(CDK): package-lock.json
	npm ci
	touch $@

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/$(dir $@) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

# The system's packages count, so a machine that has the pinned versions downloads nothing.
$(PYTHON_TOOLS): test/e2e/emulator/requirements.txt
	python3 -m venv --system-site-packages $(dir $@)
	$(dir $@)bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

$(SIMULATOR): test/e2e/simulator/package-lock.json
$(KUBECTL_LAYER): test/e2e/layer/package-lock.json
$(SIMULATOR) $(KUBECTL_LAYER):
	npm ci --prefix $(dir $(@D))
	touch $@

$(KUBERNETES): CONDA_PACKAGES := kubernetes-server=1.34.3 etcd=3.4.16
$(KUBECTL): CONDA_PACKAGES := kubernetes-client=1.34.3
$(HELM_3): CONDA_PACKAGES := kubernetes-helm=3.19.0
$(HELM_4): CONDA_PACKAGES := kubernetes-helm=4.2.0
$(KUBERNETES) $(KUBECTL) $(HELM_3) $(HELM_4):
	@command -v micromamba >/dev/null || { echo "make e2e installs $(CONDA_PACKAGES) with micromamba, which is not on PATH"; exit 1; }
	micromamba create --yes --quiet --prefix $(abspath $(@D)/..) --override-channels --channel conda-forge $(CONDA_PACKAGES)
