// Runs CDK's template validator for fastnode.js. Its engine takes seconds to build, so a process keeps it, and
// `node validator.js COMMAND...` shares one among all the processes of a command.
'use strict';

const { spawn } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

// By default V8 spends longer on optimizing the validator than that saves.
require('node:v8').setFlagsFromString('--wasm-tiering-budget=200000000');

const engines = new Map();
const reports = new Map();

// A request holds all that a report depends on, so an identical one is answered from memory.
function validate(request) {
  const folder = process.env.EKSKIT_VALIDATOR_FOLDER;
  return once(reports, request, () => (folder ? askServer(folder, request) : validateHere(request)));
}

function validateHere({ validatorPath, configuration, content, options }) {
  const { CompositeEngine, TemplateContent } = require(validatorPath);
  const engine = once(engines, [validatorPath, configuration], () => new CompositeEngine(configuration));
  return engine.validateTemplate(new TemplateContent(content), options);
}

function once(results, input, compute) {
  const key = createHash('sha256').update(JSON.stringify(input)).digest('hex');
  if (!results.has(key)) results.set(key, compute());
  return results.get(key);
}

// Messages are files, because CDK validates synchronously and Node has no synchronous socket.
function askServer(folder, request) {
  const mailbox = path.join(folder, String(process.pid));
  send(`${mailbox}.request`, request);
  const deadline = Date.now() + 120_000;
  while (!fs.existsSync(`${mailbox}.reply`)) {
    if (Date.now() > deadline) throw new Error(`the shared validator in ${folder} does not answer`);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1); // sleeps for a millisecond
  }
  const { report, failure } = receive(`${mailbox}.reply`);
  if (failure) throw new Error(failure);
  return report;
}

function serveDuring(command, ...args) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'ekskit-validator-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  fs.watch(folder, () => {
    for (const name of fs.readdirSync(folder).filter((name) => name.endsWith('.request'))) {
      send(path.join(folder, name.replace('.request', '.reply')), replyTo(receive(path.join(folder, name))));
    }
  });
  const child = spawn(command, args, { stdio: 'inherit', env: { ...process.env, EKSKIT_VALIDATOR_FOLDER: folder } });
  child.on('exit', (code) => process.exit(code ?? 1));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
}

function replyTo(request) {
  try {
    return { report: validateHere(request) };
  } catch (error) {
    return { failure: String(error) };
  }
}

// The rename keeps a reader from seeing half a message.
function send(file, message) {
  fs.writeFileSync(`${file}.part`, JSON.stringify(message));
  fs.renameSync(`${file}.part`, file);
}

function receive(file) {
  const message = JSON.parse(fs.readFileSync(file, 'utf8'));
  fs.rmSync(file);
  return message;
}

module.exports = { validate };
if (require.main === module) serveDuring(...process.argv.slice(2));
