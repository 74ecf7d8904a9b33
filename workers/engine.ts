import { expose } from "comlink";
import { WasmDatabase } from "../src/ui/services/database/wasm-database";

expose(new WasmDatabase());
