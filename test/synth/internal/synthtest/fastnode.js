#!/usr/bin/env -S node --preserve-symlinks --max-semi-space-size=64
// Stands in for node, as JSII_NODE, to make tests faster. It changes no result: JSII_NODE=node runs them without it.
// jsii's package cache needs the first flag, and the second makes garbage collections rarer.
'use strict';

const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { validate } = require('./validator.js');

// CDK rebuilds the validator's engine whenever an app has a resource type that the one before it lacked. It gets an
// engine that costs nothing to build, and passes the templates on to one that lasts.
function replaceValidatorEngine() {
  const load = Module.prototype.require;
  Module.prototype.require = function (id) {
    if (id !== '@aws/cloudformation-validate') return load.call(this, id);
    const validatorPath = fs.realpathSync(Module.createRequire(this.filename).resolve(id));
    function CompositeEngine(configuration) {
      this.validateTemplate = ({ content }, options) => validate({ validatorPath, configuration, content, options });
      this.free = () => {};
    }
    return { ...load.call(this, validatorPath), CompositeEngine };
  };
}

// jsii's launcher runs the kernel in a second process, and relays each call between its standard streams and the
// kernel's descriptor 3. Here the kernel uses the streams itself.
function runKernelWithoutRelay(launcher) {
  const { readSync, writeSync } = fs;
  fs.readSync = (descriptor, ...rest) => readSync(descriptor === 3 ? 0 : descriptor, ...rest);
  fs.writeSync = (descriptor, ...rest) => writeSync(descriptor === 3 ? 1 : descriptor, ...rest);
  Object.defineProperty(process, 'stdout', { value: process.stderr });
  require(path.join(launcher, '..', '..', 'lib', 'program.js'));
}

replaceValidatorEngine();
runKernelWithoutRelay(process.argv[2]);
