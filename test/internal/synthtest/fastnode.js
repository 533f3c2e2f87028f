#!/usr/bin/env -S node --preserve-symlinks --max-semi-space-size=64 --wasm-tiering-budget=200000000
// Stands in for node, as JSII_NODE, to make tests faster. It changes no result: JSII_NODE=node runs them without it.
// The flags keep jsii's package cache working, collect garbage less often, and optimize only the validator's hottest code.
'use strict';

const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');

// CDK rebuilds the validator's engine, which takes a second, whenever an app has a resource type that the one before
// it lacked. An engine depends only on its configuration, and a report only on the engine, template and options.
function reuseValidatorWork(validator) {
  const Engine = validator.CompositeEngine;
  const engines = new Map();
  validator.CompositeEngine = function (configuration) {
    return once(engines, configuration, () => {
      const engine = new Engine(configuration);
      const reports = new Map();
      return {
        validateTemplate: (template, options) =>
          once(reports, [template.content, options], () => engine.validateTemplate(template, options)),
        free() {},
      };
    });
  };
}

function once(results, input, compute) {
  const key = JSON.stringify(input);
  if (!results.has(key)) results.set(key, compute());
  return results.get(key);
}

function whenLoaded(name, edit) {
  const load = Module.prototype.require;
  Module.prototype.require = function (id) {
    const loaded = load.call(this, id);
    if (id === name) {
      Module.prototype.require = load;
      edit(loaded);
    }
    return loaded;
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

whenLoaded('@aws/cloudformation-validate', reuseValidatorWork);
runKernelWithoutRelay(process.argv[2]);
