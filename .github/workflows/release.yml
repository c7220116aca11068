name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  release:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write # the GitHub release
      id-token: write # keyless signing
      packages: write # GitHub's registry
    env:
      SOURCE_URL: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: kubewarden/github-actions/kwctl-installer@143b9e4b11ddc47370482267383586e6f1bc7efe # v7.0.1
      - uses: kubewarden/github-actions/syft-installer@143b9e4b11ddc47370482267383586e6f1bc7efe # v7.0.1
      - uses: sigstore/cosign-installer@6f9f17788090df1f26f669e9d70d6ae9567deba6 # v4.1.2

      - name: Check that the tag is the crate's version
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

      - name: Log in to the registry
        env:
          CHOSEN: ${{ vars.OCI_REPOSITORY }}
          USERNAME: ${{ secrets.OCI_USERNAME || github.actor }}
          # The workflow's own token goes only to GitHub's registry.
          PASSWORD: ${{ secrets.OCI_PASSWORD || ((!vars.OCI_REPOSITORY || startsWith(vars.OCI_REPOSITORY, 'ghcr.io/')) && github.token) || '' }}
        run: |
          repository=${CHOSEN:-ghcr.io/${GITHUB_REPOSITORY,,}}
          echo "OCI_REPOSITORY=$repository" >> "$GITHUB_ENV"
          docker login "${repository%%/*}" --username "$USERNAME" --password-stdin <<< "$PASSWORD"

      - name: Annotate and push
        shell: bash
        run: |
          make push KWCTL_PUSH_FLAGS=--output=json | tee push.log
          echo "PUSHED=$(tail -n 1 push.log | jq --raw-output --exit-status .immutable_ref)" >> "$GITHUB_ENV"

      - name: Sign, and attach the SBOM
        run: |
          syft scan file:Cargo.lock --output spdx-json=sbom.spdx.json
          cosign sign --yes "$PUSHED"
          # Kubewarden verifies only signatures in cosign's older format.
          cosign sign --yes --new-bundle-format=false --use-signing-config=false "$PUSHED"
          cosign attest --yes --type spdxjson --predicate sbom.spdx.json "$PUSHED"

      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" annotated-policy.wasm sbom.spdx.json --notes "$PUSHED"
