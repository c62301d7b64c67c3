// Constants that vite.config.ts defines.
declare const ENGINE_BYTES: number;
declare const OFFLINE_PAGE: string;
declare const INSPECTION_PAGE: string;
