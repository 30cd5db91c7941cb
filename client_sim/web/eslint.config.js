import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const MARKUP = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

export default defineConfig(
    js.configs.recommended,
    { files: ['**/*.js'], languageOptions: { globals: { process: 'readonly', URL: 'readonly' } } },
    { files: ['web/*.js'], languageOptions: { globals: { document: 'readonly' } } },
    {
        files: ['**/*.ts'],
        extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
        languageOptions: { parserOptions: { projectService: true } },
        rules: {
            'no-restricted-properties': [
                'error',
                ...MARKUP.map((property) => ({ property, message: "Players' text must stay text." })),
            ],
            '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
            '@typescript-eslint/no-confusing-void-expression': 'off',
            '@typescript-eslint/no-floating-promises': [
                'error',
                { allowForKnownSafeCalls: [{ from: 'package', package: 'node:test', name: ['test'] }] },
            ],
        },
    },
);
