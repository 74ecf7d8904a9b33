// The entry of a thread in the import pool.
import { parentPort } from "node:worker_threads";
import { expose } from "comlink";
import nodeEndpoint from "comlink/dist/esm/node-adapter";
import * as tasks from "../importers/parallel/tasks";

expose({ ...tasks }, nodeEndpoint(parentPort!));
