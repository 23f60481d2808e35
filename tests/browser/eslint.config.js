// For all JavaScript in the repository. scripts/lint-web runs ESLint from the root, which these paths start at.

import js from '@eslint/js';
import globals from 'globals';

const PAGES = ['**/site/*.js'];

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { files: PAGES, languageOptions: { globals: globals.browser } },
  { ignores: PAGES, languageOptions: { globals: globals.nodeBuiltin } },
];
